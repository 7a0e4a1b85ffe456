"""Forecasts and explanations as callers get them. A request only reads."""

from collections.abc import Sequence
from io import BytesIO
from typing import Any

from app.errors import InvalidInput, SitecastError
from app.learn.issued import Forecast
from app.present import as_csv, as_json, csv_text
from app.present.explanation import ExplanationOptions, explanation
from app.present.options import LOCAL, Options
from app.present.stamps import stamp
from app.present.table import Table, tabulate
from app.service.context import Service
from app.service.in_force import CutOff, Found, find, unavailable
from app.service.reply_cache import JSON, Reply, tag_of
from app.service.reproducing import by_feature
from app.service.staleness import next_change
from app.store import forecasts
from app.weather.times import iso

MOST_SITES = 1000
MOST_MEBIBYTES = 64  # of a reply for many sites
_MEDIA_TYPES = {"json": JSON, "csv": csv_text.MEDIA_TYPE}


def read_forecast(service: Service, site_id: str, *, as_of: int | None = None, **options: Any) -> Reply:
    return forecast_reply(find(service, [site_id], CutOff.of(service, as_of)), site_id, Options(**options))


def read_explanation(service: Service, site_id: str, *, as_of: int | None = None, **options: Any) -> Reply:
    asked, found = ExplanationOptions(**options), find(service, [site_id], CutOff.of(service, as_of))
    return explanation_reply(service, found, find(service, [site_id], cut_off_before(found, site_id)), site_id, asked)


def table_of(found: Found, site_id: str, options: Options) -> Table:
    forecast, moment = found.opened(site_id)
    table = tabulate(forecast, moment, options, found.warnings(forecast, moment))
    if table.steps.last_hour <= moment:
        found.refuse_if_spent(forecast, moment)
    if (options.start, options.end) != (None, None) and not len(table.steps.valid_time) + len(table.daily.valid_time):
        raise InvalidInput(
            f"No time from start to end is among those of the forecast for site {site_id!r}, which covers up to eight "
            f"days after {iso(moment)}. Change them, or read an earlier forecast with as_of."
        )
    return table


def forecast_reply(found: Found, site_id: str, options: Options) -> Reply:
    table = table_of(found, site_id, options)
    body = as_csv.header(options) + _rendered(table) if options.format == "csv" else _rendered(table)
    return _reply(found, table.forecast, body, _MEDIA_TYPES[options.format])


def many_forecasts_reply(found: Found, site_ids: Sequence[str], options: Options) -> Reply:
    """A site that cannot be served is named with its error, and the others are served all the same."""
    if found.in_outage and not found.by_site:
        raise unavailable()
    in_csv = options.format == "csv"
    as_of = stamp(found.cut_off.moment, "UTC" if options.timezone == LOCAL else options.timezone)
    body = BytesIO()  # written piece by piece, so that a large reply is held only once
    body.write(as_csv.header(options) if in_csv else b'{"as_of":%b,"forecasts":{' % as_json.dumps(as_of))
    served, missing, heading = 0, {}, body.tell()
    for site_id in dict.fromkeys(site_ids):
        try:
            own = _rendered(table_of(found, site_id, options))
        except SitecastError as error:
            missing[site_id] = {"code": error.code, "detail": str(error)}
            continue
        body.write(own if in_csv else b"%b%b:%b" % (b"," * (served > 0), as_json.dumps(site_id), own))
        served += 1
        _refuse_if_too_large(body.tell() / served, len(found.by_site))
    if in_csv:
        for site_id, lack in missing.items():
            body.write(as_csv.row_without_values(options, {"site": site_id, "warnings": lack["code"]}))
    else:
        body.write(b'},"missing":%b}' % as_json.dumps(missing))
    # `as_of` moves on every second. A tag that took it in would never be met again, so this is a weak one without it.
    whole = body.getvalue()
    tag = tag_of(whole) if in_csv else "W/" + tag_of(memoryview(whole)[heading:])
    return Reply(whole, _MEDIA_TYPES[options.format], tag)


def cut_off_before(found: Found, site_id: str) -> CutOff:
    """That of the issue before the one that was found."""
    return CutOff(found.opened(site_id)[0].issue_time - 1, is_now=False)


def explanation_reply(
    service: Service, found: Found, before: Found, site_id: str, options: ExplanationOptions
) -> Reply:
    found = Found(found.cut_off, found.by_site, found.in_outage or before.in_outage)
    if options.by_feature and found.in_outage:
        raise unavailable()
    forecast, moment = found.opened(site_id, explained=True)
    found.refuse_if_spent(forecast, moment)
    packed = before.by_site[site_id].packed if site_id in before.by_site else None
    content = explanation(
        forecast,
        moment,
        options,
        found.warnings(forecast, moment),
        earlier=forecasts.unpacked(packed) if packed else None,
        features=by_feature(service, forecast, options.variable) if options.by_feature else None,
    )
    return _reply(found, forecast, as_json.dumps(content), JSON)


def _rendered(table: Table) -> bytes:
    return as_csv.rows(table) if table.options.format == "csv" else as_json.dumps(as_json.document(table))


def _refuse_if_too_large(bytes_a_site: float, sites: int) -> None:
    """Judged from the first sites on, so that the refusal comes at once."""
    if (fitting := int(MOST_MEBIBYTES * 2**20 / bytes_a_site)) < sites:
        raise InvalidInput(
            f"The reply would be over {MOST_MEBIBYTES} MiB. Name the variables and hours that you need, "
            f"or ask for up to {fitting} sites at a time."
        )


def _reply(found: Found, forecast: Forecast, body: bytes, media_type: str) -> Reply:
    if not found.cut_off.is_now or found.in_outage:
        return Reply.of(body, media_type)
    expires_at = next_change(forecast, found.cut_off.moment)
    return Reply.of(body, media_type, forecast.site.id, forecast.issue_time, expires_at)
