"""A verdict as JUnit XML, for CI systems to show."""

from xml.etree import ElementTree

from nstep.checking.verdict import Verdict
from nstep.submissions import escaped

TAGS = {
    "failed": "failure",
    "unexpected_passes": "failure",
    "errors": "error",
    "unsupported": "skipped",
    "known_failures": "skipped",
}
PREFIXES = {
    "unexpected_passes": "Listed as a known failure, but no longer fails. ",
    "known_failures": "Known failure: ",
}


def junit_xml(verdict: Verdict) -> bytes:
    """One test for each case, and one more that fails if too little was compared."""
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name="nstep")
    headlines = {f.algorithm: [fit.headline for fit in f.fits] for f in verdict.findings}
    for result in verdict.results:
        case, outcome = result.case, verdict.outcome(result)
        test = _test(suite, f"{case.level}.{case.algorithm}", case.id)
        if outcome in TAGS:
            message = escaped(PREFIXES.get(outcome, "") + result.message)
            note = ElementTree.SubElement(test, TAGS[outcome], message=message)
            if result.is_wrong:
                named = headlines.get(case.algorithm, []) if result.status == "failed" else []
                lines = [*named, case.description, result.reply.stderr, verdict.rerun(result)]
                note.text = escaped("\n".join(filter(None, lines)))
    if verdict.gap:
        test = _test(suite, "nstep", "some case is compared")
        ElementTree.SubElement(test, "failure", message=escaped(verdict.gap))
    suite.set("tests", str(len(suite)))
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    ElementTree.indent(root)
    xml: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return xml


def is_junit(content: bytes) -> bool:
    """Whether a file starts as such a report does."""
    return content.startswith(b"<?xml") and b"<testsuite" in content[:200]


def _test(suite: ElementTree.Element, group: str, name: str) -> ElementTree.Element:
    return ElementTree.SubElement(suite, "testcase", classname=group, name=escaped(name))
