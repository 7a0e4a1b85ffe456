"""Calls to the weather services: within their limits, tried again on a passing fault, and silent about the key."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from typing import TypeAlias, TypeVar

import httpx
import orjson
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from app.ingest.feeds.faults import Absent, FeedFault, PassingFault, Refused
from app.ingest.feeds.limits import LIMITS, Limits, next_reset
from app.ingest.feeds.open_meteo_replies import says_absent
from app.ingest.feeds.replies import broken
from app.ingest.feeds.request import Provider, Request
from app.service.context import Service
from app.service.settings import Settings
from app.store import feed_usage
from app.weather.times import DAY, HOUR, MINUTE

T = TypeVar("T")
# Waits so many real seconds, or raises to give up. It is also called, with 0, before every call.
Pause: TypeAlias = Callable[[float], None]

FIRST_BACK_OFF_SECONDS = 1.0
MOST_REPLY_BYTES = 64 * 2**20
_ATTEMPTS = 3
_LIMIT_PERIODS = {"Minutely": MINUTE, "Hourly": HOUR, "Daily": DAY}
_REMEDIES = {
    Provider.open_meteo: "Check SITECAST_OPEN_METEO_URL and SITECAST_OPEN_METEO_KEY.",
    Provider.iem: "Check SITECAST_IEM_URL.",
    Provider.aviation_weather: "Check SITECAST_AVIATION_WEATHER_URL.",
}


def limits_of(settings: Settings, provider: Provider) -> Limits:
    unlimited = provider == Provider.open_meteo and (settings.open_meteo_key or settings.open_meteo_unlimited)
    return Limits() if unlimited else LIMITS[provider]


def base_url(settings: Settings, request: Request) -> str:
    if request.provider != Provider.open_meteo:
        return settings.iem_url if request.provider == Provider.iem else settings.aviation_weather_url
    prefix = "customer-" if settings.open_meteo_key else ""
    return (settings.open_meteo_url or f"https://{prefix}{{host}}.open-meteo.com").replace("{host}", request.host)


@contextmanager
def open_client(service: Service, pause: Pause, share: float = 1) -> Iterator["Client"]:
    """`share` is how much of an hour's or a day's calls may be gone before this client holds back."""
    headers = {"User-Agent": f"sitecast/{version('sitecast')}"}
    # No redirect is followed, since it would carry the key elsewhere.
    with httpx.Client(headers=headers, timeout=service.settings.feed_timeout, follow_redirects=False) as http:
        yield Client(service, http, pause, share)


class Client:
    def __init__(self, service: Service, http: httpx.Client, pause: Pause, share: float) -> None:
        self._database, self._settings = service.database, service.settings
        self._http, self._pause, self._share = http, pause, share
        self._key = self._settings.open_meteo_key.get_secret_value() if self._settings.open_meteo_key else None

    def get(self, request: Request, read: Callable[[bytes], T]) -> T:
        """What `read` makes of the reply. One that it finds broken is asked for again."""
        retrying = Retrying(
            sleep=self._pause,
            stop=stop_after_attempt(_ATTEMPTS),
            wait=wait_exponential(multiplier=FIRST_BACK_OFF_SECONDS),
            retry=retry_if_exception_type(PassingFault),
            reraise=True,
        )
        try:
            return retrying(lambda: read(self._call(request)))
        except FeedFault as fault:
            # Without its cause, which may quote the reply.
            raise type(fault)(self._without_key(str(fault))) from None

    def _call(self, request: Request) -> bytes:
        self._await_turn(request)
        provider = request.provider
        try:
            response, body = self._send(request)
        except httpx.RequestError as error:
            if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
                self._refund(request)
            cause = "timed out" if isinstance(error, httpx.TimeoutException) else f"cannot be reached ({error})"
            raise PassingFault(f"{provider} {cause}. If this lasts: {_REMEDIES[provider]}") from None
        if limits_of(self._settings, provider).seconds_apart:  # from the reply on, for the call may have set out late
            self._count(provider, 0)
        if response.is_success:
            return body
        if says_absent(body):
            raise Absent("Open-Meteo does not have it.")
        reason = self._reason(body)
        answer = f"{provider} answered {response.status_code}" + (f" ({reason})." if reason else ".")
        if response.status_code == 429:
            self._hold_back(provider, reason, response.headers.get("Retry-After", ""))
            raise PassingFault(f"{answer} Calls resume when its limit allows.")
        if response.status_code == 503:
            self._refund(request)
        if response.is_server_error or response.status_code == 408:
            raise PassingFault(f"{answer} If this lasts, check its status.")
        needs_plan = provider == Provider.open_meteo and response.status_code == 403
        raise Refused(f"{answer} {'Whole runs need its Professional plan. ' * needs_plan}{_REMEDIES[provider]}")

    def _send(self, request: Request) -> tuple[httpx.Response, bytes]:
        # In a header, the key is in no URL that anything could log.
        headers = {"X-Api-Key": self._key} if self._key and request.provider == Provider.open_meteo else {}
        url = base_url(self._settings, request) + request.path
        # The time-out holds for each read, which a trickle would never reach.
        deadline, body = time.monotonic() + 4 * self._settings.feed_timeout, bytearray()
        with self._http.stream("GET", url, params=request.params, headers=headers) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > MOST_REPLY_BYTES:
                    raise broken(request.provider, f"it is over {MOST_REPLY_BYTES // 2**20} MiB")
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("The reply trickles.")
        return response, bytes(body)

    def _await_turn(self, request: Request) -> None:
        self._pause(0)
        limits = limits_of(self._settings, request.provider)
        while request.weight:
            with feed_usage.changing(self._database, request.provider) as usage:
                now = time.time()
                if not (wait := usage.wait(limits, request.weight, now, self._share)):
                    usage.count(limits, request.weight, now)
                    return
            self._pause(wait)

    def _refund(self, request: Request) -> None:
        """An outage must not use up the calls that are needed to fill its gap."""
        self._count(request.provider, -request.weight)

    def _count(self, provider: Provider, weight: float) -> None:
        with feed_usage.changing(self._database, provider) as usage:
            usage.count(limits_of(self._settings, provider), weight, time.time())

    def _hold_back(self, provider: Provider, reason: str, retry_after: str) -> None:
        now = time.time()
        if period := _LIMIT_PERIODS.get(reason.partition(" ")[0]):
            until = next_reset(period, now)
        elif retry_after.isdecimal():
            until = now + min(float(retry_after), DAY)
        else:
            until = now + (MINUTE if provider == Provider.aviation_weather else 2)
        with feed_usage.changing(self._database, provider) as usage:
            usage.not_before = max(usage.not_before, until)

    def _reason(self, body: bytes) -> str:
        text = body.decode(errors="replace")
        with suppress(orjson.JSONDecodeError, AttributeError):
            document = orjson.loads(body)
            text = str(document.get("reason") or document.get("error"))
        return " ".join(self._without_key(text).replace("\0", " ").split())[:200]

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "<key>") if self._key else text
