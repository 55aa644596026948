"""The manual keeps up with the code, and its links lead somewhere. Needs no build."""
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def read(path):
    return (ROOT / path).read_text(encoding="utf-8")


def prose(page):
    return re.sub(r"^```.*?^```", "", read(page), flags=re.M | re.S)


def anchors(page):
    """The page's headings, as GitHub turns them into anchors."""
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose(page), re.M)}


class ManualTest(unittest.TestCase):
    maxDiff = None

    def test_every_key_is_listed_with_its_default(self):
        table = read("config/keys.def")
        keys = re.findall(r'^KEY\((\w+),\s*\w+,\s*"((?:[^"\\]|\\.)*)"', table, re.M)
        self.assertEqual(len(keys), len(re.findall(r"^KEY\(", table, re.M)))
        defaults = {key: "`" + re.sub(r"\\(.)", r"\1", default) + "`" if default else "unset"
                    for key, default in keys}
        rows = re.findall(r"^\| `(\w+)` \| (`.*?`|unset) \|", read("docs/configuration.md"), re.M)
        self.assertEqual(dict(rows), defaults)

    def test_every_event_is_listed(self):
        messages = map(int, re.findall(r"^MessageId=(\d+)", read("eventlog/messages.mc"), re.M))
        events = {number for number in messages if number >= 15004}
        rows = map(int, re.findall(r"^\| (\d+) \|", read("docs/events.md"), re.M))
        self.assertIn(15004, events)
        self.assertEqual(set(rows), events)

    def test_every_row_of_the_code_s_tables_is_described(self):
        for table, row, page, mention in (
                ("service/bpctl/commands.def", r"^COMMAND\((\w+),", "bpctl", r"bpctl {}\b"),
                ("service/bpctl/options.def", r'"(--[\w-]+)"', "bpctl", r"{}\b"),
                ("service/pipe/verbs.c", r'\{"(\w+)", (?:ANYONE|WRITERS)', "pipe", r"\n\| `{}\b"),
                ("service/http/routes.c", r'\{"(/[\w/]*)", ', "http", r"`{}[`?]"),
                ("monitor/wording/report.def", r'\.metric = "(\w+)"', "monitoring", r"`(backpressure_)?{}`"),
                ("monitor/rules/rule_sets.c", r'\.name = "(\w+)"', "decisions", r"\b{}\b")):
            names = re.findall(row, read(table), re.M)
            text = read(f"docs/{page}.md")
            with self.subTest(table):
                self.assertGreater(len(names), 4)
                self.assertEqual([name for name in names if not re.search(mention.format(name), text)], [])

    def test_the_acceptance_script_types_the_readmes_own_lines(self):
        self.assertIn(f"```\n{read('tests/windows/readme-lines.txt')}```", read("README.md"))

    def test_the_readme_leads_to_every_page(self):
        linked = set(re.findall(r"\(docs/([\w-]+\.md)", read("README.md")))
        self.assertEqual(linked, {page.name for page in (ROOT / "docs").glob("*.md")})

    def test_every_relative_link_resolves(self):
        for page in (ROOT / "README.md", *(ROOT / "docs").rglob("*.md")):
            for link in re.findall(r"\]\((?!\w+:)([^)\s]+)", prose(page)):
                with self.subTest(page=page.name, link=link):
                    path, _, anchor = link.partition("#")
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists(), "no such file")
                    if anchor and target.suffix == ".md":
                        self.assertIn(anchor, anchors(target))
