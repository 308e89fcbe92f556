import random
import unittest

from ...mcp import to_json
from .cut import cut_part

ROOM = 400


def parts_of(whole: object) -> list[object]:
    parts = [cut_part(whole, (), ROOM)]
    while parts[-1].rest:
        parts.append(cut_part(whole, parts[-1].rest, ROOM))
    return [part.value for part in parts]


def atoms_of(value: object, path: str = "") -> list[tuple[str, object]]:
    """Every character and other plain value, with the keys that lead to it, in each key's order."""
    if isinstance(value, list):
        atoms = [atom for item in value for atom in atoms_of(item, path)]
    elif isinstance(value, dict):
        atoms = [atom for key, item in value.items() for atom in atoms_of(item, f"{path}.{key}")]
    else:
        atoms = [(path, each) for each in (value if isinstance(value, str) else [value])]
    return sorted(atoms, key=lambda atom: atom[0])


def any_value(chance: random.Random, depth: int) -> object:
    match chance.randrange(4 if depth else 2):
        case 0:
            return chance.randrange(1000)
        case 1:
            length = chance.randrange(chance.choice([20, 20, 20, 600]))
            return "".join(chance.choices('aé中😀"\n\x01', k=length))
        case 2:
            return [any_value(chance, depth - 1) for _ in range(chance.randrange(7))]
    return {f"k{index}": any_value(chance, depth - 1) for index in range(chance.randrange(6))}


class Cut(unittest.TestCase):
    def test_the_parts_of_any_value_fit_and_hold_each_piece_once_and_in_order(self) -> None:
        chance = random.Random(1)
        divided = 0
        for _ in range(200):
            whole = any_value(chance, 3)
            parts = parts_of(whole)
            self.assertLessEqual(max(len(to_json(part).encode()) for part in parts), ROOM)
            self.assertEqual(atoms_of(parts), atoms_of(whole))
            divided += len(parts) > 1
        self.assertGreater(divided, 50)

    def test_an_item_is_divided_only_if_too_large_and_a_list_is_never_empty(self) -> None:
        small, large = {"text": "a" * 300}, {"text": "b" * 500}
        first, second, third, _ = parts_of([small, small, large])
        self.assertEqual([first, second], [[small], [small]])
        self.assertRegex(third[0]["text"], "^b{300,400}$")
