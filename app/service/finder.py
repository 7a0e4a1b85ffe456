"""How a server finds forecasts: from memory if it can, and never waiting long for a store that is down."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from app.errors import StoreUnavailable
from app.service.context import Service
from app.service.in_force import CutOff, Found, unavailable
from app.service.reply_cache import PATIENCE_SECONDS
from app.store.in_force import InForce, in_force

_SITES_A_QUERY = 100
_TURNS_BETWEEN_QUERIES = 3  # of the event loop: to send the replies, to read new requests, and to start on them


class _Question(NamedTuple):
    site_ids: Sequence[str]
    issued_by: int
    answer: asyncio.Future[dict[str, InForce]]


class Finder:
    """Reads that come together share one thread and one query. A thread each would fight over the GIL."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._waiting: list[_Question] = []
        self._asking: asyncio.Task[None] | None = None

    async def find(self, site_ids: Sequence[str], cut_off: CutOff) -> Found:
        memory = self._service.replies
        found = _issued_by(cut_off, {each: memory.current(each) for each in site_ids}) if cut_off.is_now else {}
        lacking = [each for each in site_ids if each not in found]
        try:
            for start in range(0, len(lacking), _SITES_A_QUERY):
                read = await self._ask(lacking[start : start + _SITES_A_QUERY], cut_off.issued_by)
                found |= read
                for site_id, forecast in read.items() if cut_off.is_now else ():
                    memory.keep(site_id, forecast)
        except StoreUnavailable:
            seen = {each: memory.last_seen(each, unless_superseded=not cut_off.is_now) for each in site_ids}
            return Found(cut_off, _issued_by(cut_off, seen), in_outage=True)
        return Found(cut_off, found)

    def _ask(self, site_ids: Sequence[str], issued_by: int) -> asyncio.Future[dict[str, InForce]]:
        if self._service.replies.store_is_down:
            raise unavailable()
        question = _Question(site_ids, issued_by, asyncio.get_running_loop().create_future())
        self._waiting.append(question)
        self._asking = self._asking or asyncio.create_task(self._answer_all())
        return question.answer

    async def _answer_all(self) -> None:
        try:
            while self._waiting:
                questions, self._waiting = self._waiting, []
                await self._answer(questions)
                # A query beside the rendering of these answers would trade the GIL with it at every row.
                for _ in range(_TURNS_BETWEEN_QUERIES):
                    await asyncio.sleep(0)
        finally:
            self._asking = None

    async def _answer(self, questions: list[_Question]) -> None:
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                answers = await asyncio.get_running_loop().run_in_executor(None, self._read, questions)
        except (StoreUnavailable, TimeoutError):
            self._service.replies.note_outage()
            questions, self._waiting = [*questions, *self._waiting], []
            _fail(questions, unavailable())
        except Exception as fault:
            _fail(questions, fault)
        else:
            for question, answer in zip(questions, answers, strict=True):
                if not question.answer.done():
                    question.answer.set_result(answer)

    def _read(self, questions: list[_Question]) -> list[dict[str, InForce]]:
        with self._service.database.reading() as connection:
            return in_force(connection, [(each.site_ids, each.issued_by) for each in questions])


def _fail(questions: list[_Question], error: Exception) -> None:
    for question in questions:
        if not question.answer.done():
            question.answer.set_exception(error)


def _issued_by(cut_off: CutOff, held: dict[str, InForce | None]) -> dict[str, InForce]:
    return {site_id: each for site_id, each in held.items() if each and (each.issue_time or 0) <= cut_off.issued_by}
