import unittest
from contextlib import suppress

from .asking import InputRequired, Interview, NoInterview
from .calls import call_by_name
from .context import Context, Refusal, check_may_write
from .protocol import RpcError

YES = {"action": "accept", "content": {"confirm": True}}
NO = {"action": "decline"}


async def run(function, interview):
    return await call_by_name(function, {}, Context(lambda *_: None, interview=interview))


class Asking(unittest.IsolatedAsyncioTestCase):
    def setUp(self):
        self.writes = 0

    def write(self):
        check_may_write()
        self.writes += 1

    async def answering(self, function, answer):
        """The interview of the round after the function's first question."""
        with self.assertRaises(InputRequired) as asked:
            await run(function, Interview())
        return Interview(asked.exception.state, {asked.exception.key: answer})

    async def test_a_function_that_catches_its_question_writes_only_after_a_yes(self):
        def plain(context: Context):
            with suppress(BaseException):
                context.confirm("Delete?")
            self.write()

        async def asynchronous(context: Context):
            plain(context)

        for function in (plain, asynchronous):
            self.writes = 0
            with self.assertRaisesRegex(Refusal, "did not agree"):
                await run(function, await self.answering(function, NO))
            with self.assertRaisesRegex(Refusal, "cannot ask"):
                await run(function, None)
            with self.assertRaises(RpcError) as raised:
                await run(function, NoInterview())
            self.assertEqual((raised.exception.code, self.writes), (-32021, 0))

            await run(function, await self.answering(function, YES))
            self.assertEqual(self.writes, 1)

    async def test_a_form_that_is_declined_leaves_the_choice_to_the_function(self):
        def function(context: Context):
            context.ask("A name?", {"properties": {"name": {"type": "string"}}})
            self.write()

        await run(function, await self.answering(function, NO))
        self.write()
        self.assertEqual(self.writes, 2)

    async def test_an_answer_is_void_once_what_it_relied_on_has_changed(self):
        versions = iter("aab")

        def function(context: Context):
            context.rely_on(next(versions))
            context.confirm("Delete?")
            context.start_over()

        with self.assertRaises(InputRequired):
            await run(function, await self.answering(function, YES))
        self.assertEqual(list(versions), [])

    async def test_a_fresh_start_keeps_an_answer_that_still_counts(self):
        must_start_over = [False, True]

        def function(context: Context):
            context.confirm("Delete?")
            if must_start_over.pop():
                context.start_over()
            return "done"

        self.assertEqual(await run(function, await self.answering(function, YES)), "done")

    async def test_a_function_cannot_start_over_for_ever(self):
        def function(context: Context):
            context.start_over()

        with self.assertRaisesRegex(Refusal, "kept changing"):
            await run(function, None)
