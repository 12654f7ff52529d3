import asyncio

from notespan.extractors.passes.samples import sampled, tally
from notespan.llm.chat import Reply, Request, together, user
from notespan.options import Options


def test_half_of_the_samples_carry_a_choice_and_none_votes_twice():
    counted = tally(["aab", "ab", "a", "ccc"])
    assert {choice: (it.share, it.carried()) for choice, it in counted.items()} == {
        "a": (0.75, True),
        "b": (0.5, True),
        "c": (0.25, False),
    }


def test_an_unfinished_sample_votes_for_what_it_found_and_against_nothing():
    counted = tally(["a", "b", ""], [True, False, False])
    assert {choice: (str(it), it.share) for choice, it in counted.items()} == {
        "a": ("1 of 1 samples", None),
        "b": ("1 of 2 samples", 0.5),
    }


def test_a_threshold_is_on_the_mean_confidence_of_the_voters():
    counted = tally([{"a": 0.85, "b": 0.9, "c": 1.0}, {"a": 0.95, "b": 0.8}, {}])
    assert [choice for choice, it in counted.items() if it.carried(0.9)] == ["a"]


def test_the_samples_of_one_prompt_are_asked_back_to_back():
    asked = []

    class Chat:
        async def ask(self, request):
            asked.append((request.turns[0]["content"], request.sample, request.temperature))
            return Reply("ok")

    async def work(chat):
        return await together(chat.ask(Request({}, (), (), (user(part),), 1)) for part in "xy")

    asyncio.run(sampled(work, Chat(), Options(votes=3)))
    assert asked == [(part, sample, 0.7) for part in "xy" for sample in range(3)]
