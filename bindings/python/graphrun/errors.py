"""An exception for each status that graphrun gives."""


class Error(Exception):
    """The base of them all."""


class CancelledError(Error): ...


class UnknownError(Error): ...


class InvalidArgumentError(Error, ValueError): ...


class DeadlineExceededError(Error): ...


class NotFoundError(Error, LookupError): ...


class AlreadyExistsError(Error): ...


class PermissionDeniedError(Error): ...


class ResourceExhaustedError(Error): ...


class FailedPreconditionError(Error): ...


class AbortedError(Error): ...


class OutOfRangeError(Error): ...


class UnimplementedError(Error, NotImplementedError): ...


class InternalError(Error): ...


class UnavailableError(Error): ...


class DataLossError(Error): ...


class UnauthenticatedError(Error): ...


class ArgumentError(InvalidArgumentError, TypeError):
    """The arguments of a call do not fit what is called. Nothing has run."""


# They are defined in the order of their codes.
_BY_CODE = dict(enumerate(Error.__subclasses__(), start=1))


def from_status(code: int, message: str) -> Error:
    return _BY_CODE.get(code, UnknownError)(message)
