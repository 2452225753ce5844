"""Downloads Hugging Face models. It runs in an assignment's environment, which has the hub's client."""

from pathlib import Path

from ..runtime.errors import UserError

# A model's repository often holds its weights in several formats. The first that it has is taken.
WEIGHT_FORMATS = [
    (".safetensors",),
    (".bin", ".pt", ".pth"),
    (".onnx", ".onnx_data"),
    (".h5",),
    (".msgpack",),
]
UNUSED_FORMATS = (".ot", ".tflite", ".mlmodel", ".gguf")
UNUSED_FOLDERS = ("openvino/", "coreml/")


def download_models(models: list[str], cache: Path) -> None:
    """Each is `name` or `name@revision`. Code that loads it by its name alone gets that revision."""
    import huggingface_hub

    for model in models:
        name, _, revision = model.partition("@")
        try:
            files = huggingface_hub.list_repo_files(name, revision=revision or None)
            snapshot = huggingface_hub.snapshot_download(
                name, revision=revision or None, cache_dir=cache, allow_patterns=files_worth_having(files)
            )
        except Exception as error:  # the client has many kinds, and so has the HTTP library under it
            reason = str(error).strip().partition("\n")[0]
            raise UserError(f"cannot download the model {model} from Hugging Face: {reason}") from None
        main = Path(snapshot).parents[1] / "refs" / "main"
        main.parent.mkdir(exist_ok=True)
        main.write_text(Path(snapshot).name)


def files_worth_having(files: list[str]) -> list[str]:
    files = [
        each for each in files if not each.endswith(UNUSED_FORMATS) and not each.startswith(UNUSED_FOLDERS)
    ]
    taken = next((endings for endings in WEIGHT_FORMATS if any(each.endswith(endings) for each in files)), ())
    others = tuple(ending for endings in WEIGHT_FORMATS if endings != taken for ending in endings)
    folders_served = {each.rpartition("/")[0] for each in files if each.endswith(taken)} | {"onnx"}
    return [
        each for each in files if not (each.endswith(others) and each.rpartition("/")[0] in folders_served)
    ]
