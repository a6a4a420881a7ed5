"""Where the rows of --mistakes went."""

from fourfold.i18n import _, ngettext
from fourfold.model.findings import SampleFindings
from fourfold.report.blocks import Section, Sentence
from fourfold.report.notation import count
from fourfold.text import printable, quoted


def mistakes_section(found: SampleFindings) -> Section:
    if not (written := found.mistakes):
        return Section("mistakes", "", [])
    if found.overall.compared:
        sentence = ngettext(
            "{n} row on which the two differ was written to {file}. Column {name} says which was "
            "right.",
            "{n} rows on which the two differ were written to {file}. Column {name} says which "
            "was right.",
            written.rows,
        )
    else:
        sentence = ngettext(
            "{n} row was written to {file}. Column {name} tells a miss from a false alarm.",
            "{n} rows were written to {file}. Column {name} tells a miss from a false alarm.",
            written.rows,
        )
    text = sentence.format(
        n=count(written.rows), file=printable(written.path, 200), name=quoted(written.columns[-1])
    )
    return Section("mistakes", _("Mistakes"), [Sentence(text)])
