import random

from unrot.sites.templating.template import LIQUID, id_rules_in, read_template


def test_the_shortcut_gives_the_rules_of_a_full_reading():
    pieces = ["\n", "## ", "a", " ", 'id="', '"', "{{ a }}", "{% if a %}", "{#", "}", "{% comment %}", "<a name="]
    chance, found = random.Random(1), 0
    for _ in range(3000):
        text = "".join(chance.choices(pieces, k=10))
        expected = read_template(text, LIQUID).id_rules
        assert id_rules_in(text, LIQUID) == expected, text
        found += len(expected)
    assert found > 100
