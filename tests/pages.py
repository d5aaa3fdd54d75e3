"""HTML read back as a list of elements."""

from html.parser import HTMLParser


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.open, self.text = [], [], ""
        self.feed(html)
        assert not self.open

    def handle_starttag(self, tag, attributes):
        self.elements.append(element := {"tag": tag, "class": "", "text": "", **dict(attributes)})
        if tag == "br":
            self.handle_data("\n")
        if tag not in ("br", "wbr", "input"):
            self.open.append(element)

    def handle_endtag(self, tag):
        assert self.open.pop()["tag"] == tag

    def handle_data(self, data):
        if any("display:none" in each.get("style", "") or "tv-unstyled" in each["class"] for each in self.open):
            return
        self.text += data
        for element in self.open:
            element["text"] += data

    def texts(self, kind):
        return [each["text"].replace("\n", "") for each in self.elements if f"tv-{kind}" in each["class"].split()]
