from tests.readers.samples import docx


def test_docx(documents, outline):
    content = docx(("Heading1", "Staff"), ("Normal", "Ana & Tom <both>."))
    assert documents("a.docx", content)[0].title == "Staff"
    assert outline("a.docx", content) == ["heading 1: Staff", "paragraph: Ana & Tom <both>."]
