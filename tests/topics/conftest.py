import json

import pytest

from trecqa import Collection

OLD = {
    "old-volcano": "The volcano erupted on Monday, and lava and ash covered three villages on its slopes.",
    "old-bank": "The central bank raised interest rates by half a point to slow inflation.",
    "old-match": "The home side won the football final with a goal in extra time.",
    "old-bread": "Knead the dough, let it rise for an hour, and bake the bread in a hot oven.",
    "old-rail": "A new railway line will link the airport to the city next spring.",
    "old-opera": "The soprano was cheered for ten minutes after the opera's first night.",
}
NEW = {
    "ash": "Ash from the erupting volcano closed the island's airport, and lava reached the coast road at dawn.",
    "crater": "Geologists say that the volcano may erupt again, as lava is rising inside the crater.",
    "rates": "Mortgage lenders raised their interest rates after the central bank warned of inflation.",
    "chess": "A schoolgirl beat the national chess champion in thirty moves.",
}


class Desk:
    """A collection that follows one folder."""

    def __init__(self, home):
        self.folder = home / "news"
        self.folder.mkdir()
        self.collection = Collection(home / "index")
        self.topics = self.collection.topics

    def index(self):
        assert not self.collection.index(self.folder, defer_tags=True).failed

    def arrive(self, texts, file="new.jsonl"):
        self.records(({"id": id, "text": text} for id, text in texts.items()), file)

    def records(self, records, file="new.jsonl"):
        self.write(file, "\n".join(map(json.dumps, records)))

    def write(self, file, text):
        (self.folder / file).parent.mkdir(exist_ok=True)
        (self.folder / file).write_text(text)
        self.index()

    def waiting(self, topic=None):
        return {delivery.docno for delivery in self.topics.inbox(topic).deliveries}

    def on_disk(self, word):
        self.collection.compact()
        return any(word.encode() in f.read_bytes() for f in self.collection.path.rglob("*") if f.is_file())


@pytest.fixture
def news():
    return dict(NEW)


@pytest.fixture
def desk(tmp_path):
    """Six old stories, and a topic on volcanoes that has seen nothing new."""
    desk = Desk(tmp_path)
    desk.arrive(OLD, "old.jsonl")
    desk.added = desk.topics.add("volcanoes", "volcano eruptions and lava")
    yield desk
    desk.collection.close()


@pytest.fixture
def tickets():
    """A header, and rows with one class each."""
    texts = {
        "billing": [
            "I was charged twice on my last invoice",
            "Please refund the payment taken from my card",
            "The invoice shows the wrong price",
            "My card was charged after I cancelled",
            "Where is the refund for last month's payment?",
            "Send me a copy of the invoice for March",
        ],
        "login": [
            "I forgot my password and cannot sign in",
            "The password reset link has expired",
            "My account is locked after three tries to sign in",
            "The sign in page rejects my new password",
            "How do I unlock my account?",
            "Two-step codes do not let me sign in",
        ],
        "late parcel": [
            "The parcel has not been delivered",
            "The courier left my parcel at the wrong address",
            "Tracking says the delivery is delayed again",
            "When will the courier deliver my order?",
            "My parcel is stuck at the depot",
            "The delivery never reached my address",
        ],
    }
    return [["Text", "Team"], *([text, team] for team, some in texts.items() for text in some)]
