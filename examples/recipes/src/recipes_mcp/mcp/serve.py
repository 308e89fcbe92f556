from .serve_stdio import serve_stdio as serve

__all__ = ["serve"]
