"""The colours of agents in a report's charts."""

from dealhall.analysis.report.charts import COLOURS, Palette

NAMES = [f"agent-{number}" for number in range(500)]


def test_agents_of_a_large_field_share_no_colour_in_a_chart_while_one_is_spare():
    palette = Palette(NAMES)
    drawn = palette.among([*NAMES[:90:10], NAMES[491]])
    assert sorted(drawn.values()) == sorted(COLOURS)
    assert [drawn[NAMES[0]], drawn[NAMES[491]]] == [palette[NAMES[0]], palette[NAMES[491]]]
    assert palette.among(NAMES[:12]) == {name: palette[name] for name in NAMES[:12]}
