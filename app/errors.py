"""Errors that name their cause and remedy, and read the same over HTTP, in a terminal and in a log."""


class SitecastError(Exception):
    """`code` is stable, for programs; the message is for people."""

    code = "error"


class InvalidInput(SitecastError):
    code = "invalid_input"


class InvalidSetting(SitecastError):
    code = "invalid_setting"


class TooLarge(SitecastError):
    code = "too_large"


class TooBusy(SitecastError):
    code = "too_busy"


class TooSlow(SitecastError):
    code = "too_slow"


class UnsupportedMediaType(SitecastError):
    code = "unsupported_media_type"


class NotAuthenticated(SitecastError):
    code = "not_authenticated"


class Forbidden(SitecastError):
    code = "forbidden"


class NotFound(SitecastError):
    code = "not_found"


class Conflict(SitecastError):
    code = "conflict"


class NoCurrentForecast(SitecastError):
    code = "no_current_forecast"


class StoreUnavailable(SitecastError):
    code = "store_unavailable"


class DatabaseUnavailable(StoreUnavailable):
    """Unlike a fault of the model store, it leaves nowhere to record a failure. Work waits for it to pass."""


class ProcessDied(SitecastError):
    code = "process_died"


class ClusterUnavailable(SitecastError):
    code = "cluster_unavailable"


class ModelFileDamaged(SitecastError):
    code = "model_file_damaged"
