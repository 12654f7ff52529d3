"""However many turns of the event loop a note's work takes, it is scheduled the same."""

import asyncio

import pytest

from notespan.llm.chat import Postponed, Work, current_work, together
from notespan.llm.client import Pace
from notespan.llm.session import DeferredChat


async def dawdle():
    for _ in range(200):
        await asyncio.sleep(0)


def test_a_slow_sibling_shares_the_round_of_a_postponed_request():
    asked = []
    chat = DeferredChat(asked.append)

    async def late():
        await dawdle()
        return await chat.ask("late")

    with pytest.raises(Postponed):
        asyncio.run(together([chat.ask("early"), late()]))
    assert asked == ["early", "late"]


def test_a_single_slot_is_held_for_a_notes_next_request_until_the_note_ends(monkeypatch):
    monkeypatch.setattr("notespan.llm.client._SECONDS_FOR_A_FOLLOW_UP", 600)
    pace, sent = Pace(1, 1), []

    async def note(number):
        current_work.set(Work(number, asyncio.current_task()))
        for _ in range(2):
            async with pace.turn():
                sent.append(number)
                await dawdle()
            await dawdle()

    asyncio.run(asyncio.wait_for(together(map(note, range(3))), 30))
    assert sent == [0, 0, 1, 1, 2, 2]
