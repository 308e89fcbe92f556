import unittest

from .text import Word, fold, index_terms, parse_search, passage_of


class Text(unittest.TestCase):
    def test_folding_drops_case_accents_and_width_and_keeps_marks_that_are_letters(self) -> None:
        folded = fold("Émile STRAẞE Łódź İı ＡＢ１ ﬁn ΟΔΟΣ")
        self.assertEqual(folded, "emile strasse lodz ii ab1 fin οδοσ")
        self.assertEqual(fold("ｶﾞ が हिंदी 한국"), "ガ が हिंदी 한국")

    def test_text_without_spaces_is_indexed_in_runs_and_a_long_word_by_its_start(self) -> None:
        self.assertEqual(index_terms("printer a-1"), "printer a 1 print0")
        self.assertEqual(index_terms("在北京的it部"), "在北 北京 京的 it 部 在 北 京 的")
        self.assertEqual(index_terms("ภาษา"), "ภาษ าษา")
        self.assertEqual(index_terms("हिंदी"), "हिंदी हिंदी0")

    def test_a_word_has_a_term_only_where_that_stands_for_it(self) -> None:
        self.assertEqual(
            parse_search(" C++  Printers? 北京 e-mail of ").words,
            [
                Word("printers?", "printers"),
                Word("e-mail"),
                Word("c++"),
                Word("北京", "北京"),
                Word("of"),
            ],
        )

    def test_a_passage_is_whole_words_around_the_match(self) -> None:
        filler = "lorem ipsum dolor\n" * 40
        passage = passage_of(f"{filler}Émile runs home {filler}", parse_search("emile home"))
        word = "(lorem|ipsum|dolor)"
        self.assertRegex(passage, f"^…{word} .{{30,}} Émile runs home .{{30,}} {word}…$")
        self.assertLess(len(passage), 200)
        self.assertEqual(passage_of("Short\n text", parse_search("other")), "Short text")
