"""axe-core, as the page's development packages install it."""

from tests.support.processes import ROOT

_AXE = ROOT / "ui/node_modules/axe-core/axe.min.js"
_SERIOUS = """async () => (await axe.run({ resultTypes: ['violations'] })).violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(
        (node) => `${id}: ${node.html.slice(0, 160)} ${node.any[0]?.message ?? ''}`))"""


def serious_violations(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(_AXE.read_text())
    return page.evaluate(_SERIOUS)
