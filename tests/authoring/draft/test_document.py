import pytest

from notespan.authoring.draft.document import read_document
from notespan.errors import InputError, NotespanWarning


def section_texts(document, limit):
    return [document.text[start:end] for start, end in document.sections(limit)]


def test_sections_start_at_headings_and_cover_the_text(tmp_path):
    long = "A sentence about ulcers.\n\n" * 20
    (path := tmp_path / "a.md").write_text(
        f"Intro.\n# Skin\n\n## Ulcer\n{long}(2) ITCH\nShort.\n# Burn\nShort."
    )
    document = read_document(path)
    texts = section_texts(document, 300)
    assert "".join(texts) == document.text and max(map(len, texts)) <= 300
    assert [document.heading_over(start) for start, _ in document.sections(300)] == [None, "Skin Ulcer"]
    assert section_texts(document, 545)[-1].startswith("(2) ITCH")


def test_how_a_file_was_saved_makes_no_difference(tmp_path):
    (tmp_path / "a.md").write_bytes(b"# Itch\nMark it.\n")
    (tmp_path / "é.MD").write_bytes(b"\xef\xbb\xbf#\xc2\xa0Itch \r\nMark it.\r\n")
    assert read_document(tmp_path / "é.MD").text == read_document(tmp_path / "a.md").text


def test_word_headings_and_tables(tmp_path):
    word = pytest.importorskip("docx").Document()
    word.add_heading("Itch")
    for cell, text in zip(word.add_table(1, 2).rows[0].cells, ["yes", "It itches."], strict=True):
        cell.text = text
    word.add_paragraph("Mark it.")
    word.save(tmp_path / "a.docx")
    document = read_document(tmp_path / "a.docx")
    assert document.text == "# Itch\n\nyes | It itches.\n\nMark it.\n\n"
    assert document.place(document.text.index("Mark"), len(document.text)) == "paragraph 3"


def test_word_text_is_read_wherever_it_stands_with_changes_accepted(tmp_path):
    docx = pytest.importorskip("docx")
    word = docx.Document()
    box = "<w:txbxContent><w:p><w:r><w:t>Boxed.</w:t></w:r></w:p></w:txbxContent>"
    for block in (
        '<w:p NS><w:r><w:t xml:space="preserve">Do </w:t></w:r>'
        "<w:del><w:r><w:delText>always</w:delText></w:r></w:del><w:ins><w:r><w:t>not</w:t></w:r></w:ins>"
        "<w:r><w:tab/><w:t>mark it.</w:t></w:r></w:p>",
        "<w:sdt NS><w:sdtContent><w:p><w:r><w:t>Controlled.</w:t></w:r></w:p></w:sdtContent></w:sdt>",
        f'<w:p NS xmlns:mc="urn:mc"><w:r><mc:Choice>{box}</mc:Choice>'
        f"<mc:Fallback>{box}</mc:Fallback></w:r></w:p>",
    ):
        word.element.body[-1].addprevious(docx.oxml.parse_xml(block.replace("NS", docx.oxml.ns.nsdecls("w"))))
    word.add_table(1, 1).cell(0, 0).add_table(1, 1).cell(0, 0).text = "Nested."
    note = "<w:footnote><w:p><w:r><w:t>Foot.</w:t></w:r></w:p></w:footnote>"
    foot = f"<w:footnotes {docx.oxml.ns.nsdecls('w')}>{note}</w:footnotes>"
    part = docx.opc.part.Part(docx.opc.packuri.PackURI("/word/footnotes.xml"), "text/xml", foot.encode())
    word.part.relate_to(part, docx.opc.constants.RELATIONSHIP_TYPE.FOOTNOTES)
    word.save(tmp_path / "a.docx")
    text = read_document(tmp_path / "a.docx").text
    assert text == "Do not mark it.\n\nControlled.\n\nBoxed.\n\nNested.\n\nFoot.\n\n"


def test_a_pdf_gives_its_pages(shared, tmp_path):
    pypdf = pytest.importorskip("pypdf")
    writer = pypdf.PdfWriter()
    writer.add_blank_page(100, 100)
    writer.add_page(pypdf.PdfReader(shared / "data/sdoh-schemes/pedshac-guideline.pdf").pages[0])
    writer.write(tmp_path / "a.pdf")
    with pytest.warns(NotespanWarning, match="no text.*: 1"):
        document = read_document(tmp_path / "a.pdf")
    start = document.text.index("ADOPTION")
    assert document.place(start, start + 8) == "page 2"


def test_a_scan_is_told_apart(tmp_path):
    writer = pytest.importorskip("pypdf").PdfWriter()
    writer.add_blank_page(100, 100)
    writer.write(tmp_path / "scan.pdf")
    with pytest.raises(InputError, match="probably a scan"):
        read_document(tmp_path / "scan.pdf")


@pytest.mark.parametrize(
    ("name", "content", "library", "message"),
    [
        ("a.pdf", b"Mark it.", "pypdf", "damaged"),
        ("a.docx", b"Mark it.", "docx", "not a Word file"),
        ("a.doc", b"Mark it.", None, "Save it as one"),
        ("a.md", b" \n", None, "no text"),
    ],
)
def test_an_unusable_file(tmp_path, name, content, library, message):
    if library:
        pytest.importorskip(library)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_document(tmp_path / name)
