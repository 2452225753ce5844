from ..public.conftest import article_of, classifier, probes, texts_of, toolkit

__all__ = ["article_of", "classifier", "probes", "texts_of", "toolkit"]
