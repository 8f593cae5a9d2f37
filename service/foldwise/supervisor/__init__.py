"""`foldwise serve`: Redis, the API and a worker as processes that live and die together."""

from foldwise.supervisor.service import private_service, running_service

__all__ = ["private_service", "running_service"]
