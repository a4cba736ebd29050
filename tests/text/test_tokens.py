from trecqa.text.tokens import decode, tokenize


def test_many_texts_are_taken_a_batch_at_a_time(monkeypatch):
    monkeypatch.setattr("trecqa.text.tokens._AT_ONCE", 5)
    monkeypatch.setattr("trecqa.text.tokens._STEP", 2)
    tokens = tokenize(iter(["Weir and dam", "", "dam", "An old weir"]))
    assert decode(tokens.words[tokens.ids]) == ["weir", "and", "dam", "dam", "an", "old", "weir"]
    assert tokens.starts.tolist() == [0, 3, 3, 4, 7]
