"""Relations and events as arguments, from BRAT to results and back."""

import pytest

from notespan.parsers.brat import read_brat
from notespan.parsers.brat.document import plain_role


def graph(document):
    """The annotations without their ids, their order and their repeats."""

    def node(name):
        span = document.span_of(name)
        return name[0], span.type, span.fragments

    facts = {node(name) for name in (*document.spans, *document.events)}
    for line in document.events.values():
        facts |= {(node(line.id), plain_role(role, node(it)[1]), node(it)) for role, it in line.arguments}
    for target, attributes in document.attributes.items():
        facts |= {(node(target), it.name, it.value) for it in attributes}
    for link in document.links:
        if link.is_relation:
            facts.add((link.id[0], link.type, frozenset((role, node(it)) for role, it in link.arguments)))
    return facts


def graphs(folder):
    return {document.note.id: graph(document) for document in read_brat(folder)}


def there_and_back(cli, source, folder, *options):
    there = cli("convert", source, "-o", folder / "r.jsonl", *options)
    back = cli("convert", folder / "r.jsonl", "-o", folder / "back", "--format", "brat", *options)
    assert (there.status, back.status) == (0, 0), there.err + back.err
    return there.err + back.err


@pytest.mark.parametrize("with_conf", [False, True])
@pytest.mark.parametrize(("corpus", "notes"), [("leaf-trials", 250), ("drug-effects/dev", 166)])
def test_real_graphs_survive_jsonl(cli, shared, tmp_path, corpus, notes, with_conf):
    source = shared / "data" / corpus
    options = ["--schema", source / "annotation.conf"] if with_conf else []
    assert "warning" not in there_and_back(cli, source, tmp_path, *options)
    before, after = graphs(source), graphs(tmp_path / "back")
    assert len(before) == notes
    assert {name: facts ^ after[name] for name, facts in before.items() if facts != after[name]} == {}
