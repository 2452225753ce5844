from ..public.conftest import toy_model, width

__all__ = ["toy_model", "width"]
