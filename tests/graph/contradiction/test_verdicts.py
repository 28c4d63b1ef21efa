import pytest

from bezial_server.graph.contradiction.judge import Assertion, Judge, blocking_keys
from bezial_server.graph.models.entailment import load_entailment

CONTRADICTORY = [
    ("Standup is at 09:00.", "Standup is at 09:30."),
    ("Standup is at 10:15.", "Standup is at 11:00."),
    ("The tide table is due on Friday.", "The tide table slipped to Monday."),
    ("The regatta is on 5 March 2026.", "The regatta is on 2026-03-06."),
    ("The regatta is on 5 March.", "The regatta was cancelled."),
    ("We inspect the hull weekly.", "We inspect the hull every two weeks."),
    ("The mooring fee is €40 a month.", "We raised the mooring fee to €55."),
    ("The fleet has six boats.", "There are 8 boats in the fleet."),
    ("The relay listens on port 7000.", "The relay port is 7001."),
    ("The plotter runs on Python 3.11.", "The plotter was upgraded to Python 3.13."),
    ("idle_timeout = 30s", "idle_timeout = 2 minutes"),
    ("Max 5 retries", "Max 3 retries"),
    ("Launching costs $5.", "Launching is free."),
    ("Muster 8am", "Muster 8pm"),
    ("Mira works at Oxbow.", "Mira joined Tern last week."),
    ("Mira works at Slack.", "Mira works at Oracle."),
    ("Mira works at Oxbow since 2026-03-05.", "Mira works at Tern since 1 January 2020."),
    ("Mira works at Oxbow until 5 March 2027.", "As of March 5, 2026, Mira works at Tern."),
    ("Mira has lived in Cork since 2019.", "Mira lives in Spain."),
    ("The sloop is moored at [[Dock 9]].", "The sloop is moored at [[Dock 4|the old dock]]."),
    ("Charts are stored in Postgres.", "We moved the charts to Redis."),
    ("Our chart viewer is OpenCPN.", "We replaced OpenCPN with Navionics."),
    ("Mira owns the tide service.", "The tide service is owned by Jon."),
    ("The treasurer is Mira.", "Jon replaced Mira as treasurer."),
    ("Skipper's nickname: pip", "Skipper's nickname is wren."),
    ("Lives in Tromsø", "I live in Bodø."),
    ("The slipway is open.", "The slipway is shut."),
    ("Status: blocked", "Status: done"),
    ("I love fog.", "I hate fog."),
    ("The hoist is serviced.", "The hoist isn’t serviced."),
    ("The hold is insured.", "The hold is uninsured."),
    ("The log accepts late entries.", "Late entries are no longer accepted by the log."),
    ("We use radar in fog.", "We stopped using radar."),
    ("Jon has a dinghy.", "Jon sold his dinghy."),
    ("The bilge pump is on.", "We turned the bilge pump off."),
    ("The plotter needs a signal.", "The plotter works without a signal."),
    ("Carlos is a cook.", "Carlos became a pilot."),
    ("The radio speaks NMEA.", "The radio speaks SignalK instead of NMEA."),
    ("Java 17 required", "Java 21 required"),
    ("Charts hosted on Heroku", "Charts are hosted on Render."),
    ("Tide service owned by Mira", "Jon owns the tide service."),
    ("4 boats in the fleet", "6 boats are in the fleet."),
    ("A berth costs $20.", "Berths are $25."),
    ("antifouling = copper", "antifouling = silicone"),
    ("Navionics is our chart vendor.", "Our chart vendor is Imray."),
    ("The beacon flashes every 5 seconds.", "Beacon flash interval: 10 seconds"),
    ("The regatta is in Cork.", "They moved the regatta to Oslo."),
    ("The sloop has a radio.", "The sloop lacks a radio."),
    ("The flares are checked.", "Nobody checks the flares."),
    ("Relay port 7000", "Relay port 7001"),
    ("Fan speed 40%", "Fan speed 60%"),
    ("Muster is on Friday at 9:00.", "Muster moved to Friday at 10:00."),
    ("The bill is $40.", "The bill comes to $45."),
    ("Estimated cost $5", "Estimated cost $7"),
    ("The ferry leaves from gate 2.", "The ferry leaves from gate 3."),
    ("The skipper earns $900.", "The skipper earns $950."),
    ("Boat: Wren | Date: 2026-03-01", "Boat: Wren | Date: 2026-03-02"),
    ("Service: relay | Env: prod | Port: 80", "Service: relay | Env: prod | Port: 81"),
]

COMPATIBLE = [
    ("Mira works at Oxbow.", "Mira maintains Oxbow's wiki."),
    ("Mira speaks Welsh.", "Mira speaks Tamil."),
    ("Mira maintains Oxbow's wiki.", "Mira speaks Welsh."),
    ("I like rum.", "I like cocoa."),
    ("The pantry stocks quince.", "The pantry stocks barley."),
    ("The plotter supports Python 3.11.", "The plotter supports Python 3.13."),
    ("Mira owns a dinghy.", "Jon owns a dinghy."),
    ("The chandlery is open on Saturdays.", "The chandlery is open on Sundays."),
    ("Crew meets on Mondays.", "Crew also meets on Fridays."),
    ("Rack 41 is full.", "Rack 42 is empty."),
    ("Rack 1 slot 2 is free.", "Rack 2 slot 1 is occupied."),
    ("Berth A is free.", "Berth B is taken."),
    ("The ferry from Oban is late.", "The ferry to Oban is early."),
    ("Mira mentors Jon.", "Jon doesn't mentor Mira."),
    ("The gate opens at 6 on weekdays.", "The gate opens at 8 on Sundays."),
    ("I sailed 12 miles.", "I sailed 20 miles."),
    ("Fees rose 5% in May.", "Fees rose 8% in June."),
    ("Mira lived in Cork.", "Mira lives in Oslo."),
    ("Mira will move to Cork.", "Mira lives in Oslo."),
    ("The regatta is on 5 March 2026.", "The regatta is on March 5, 2026."),
    ("The regatta is on 05/03/2026.", "The regatta is on 2026-05-03."),
    ("The regatta is in March.", "The regatta is on 5 March."),
    ("Muster is at 3pm.", "Muster is at 15:00."),
    ("The charter lasts 14 days.", "The charter lasts a fortnight."),
    ("The berth costs $20 a month.", "The berth costs $240 a year."),
    ("The crew has about 10 people.", "The crew has 11 people."),
    ("The quiet hours are 10-6.", "The quiet hours are 10-6."),
    ("Mira lives in Norway.", "Mira lives in Bergen."),
    ("Mira lives in Norway.", "Mira lives in Bodø."),
    ("The skipper is Dr Holt.", "The skipper is Ines Holt."),
    ("The plotter runs on AWS.", "The plotter runs on Kubernetes."),
    ("The skipper is Ines.", "The skipper is Irish."),
    ("Sloop Wren's nickname is plumtree.", "Sloop Wren is blue."),
    ("The slipway is shut.", "The slipway is not open."),
    ("Muster is at 8.", "Maybe muster is at 9."),
    ("Muster is at 8.", "Is muster at 9?"),
    ("It is open.", "It is closed."),
    ("Mira: I live in Cork.", "Mira: I live in Oslo."),
    ("The plotter is on Java 17.", "The plotter is on Java 17.2."),
    ("Mira owes Jon $10.", "Jon owes Mira $4."),
    ("Mira hosted on Friday.", "Mira hosted on Monday."),
    ("Charts are stored in Postgres.", "Charts are cached in Redis."),
    ("We use Ansible.", "We now use Datadog."),
    ("The ferry leaves at 9:00.", "The ferry lands at 11:00."),
    ("The tank has 90 litres.", "The tank uses 20 litres."),
    ("The wake is at most 2 metres.", "The wake is 1 metre."),
    ("The tug tows the barge.", "The barge doesn't tow the tug."),
    ("The charter costs $200.", "The charter pays $50."),
    ("The fee was raised to $30.", "The fee includes $5."),
    ("The plan was raised to $30.", "The plan saves $5."),
    ("Service: relay | Env: prod | Port: 443", "Service: relay | Env: dev | Port: 8080"),
    ("Name: Mira | Date: 2026-03-01 | Score: 5", "Name: Mira | Date: 2026-03-02 | Score: 7"),
    ("Check: hull | Run: 1 | Status: passed", "Check: hull | Run: 2 | Status: failed"),
]

# Deeds, errands and numbered things: two of these with different numbers stand side by side.
LOG_LINES = [
    "Ben swept floor {}.",
    "Ben swept blocks {}.",
    "The crew mopped level {}.",
    "Ben vacuums level {}.",
    "The crew hoover level {}.",
    "We lit level {}.",
    "Ben has swept floor {}.",
    "Ben pushed to main at {}:00.",
    "Ben updated the wiki at {}:00.",
    "Checked: port {}",
    "Ben lent ${}.",
    "Ben rang at {}:00.",
    "Ben dug holes for {} hours.",
    "I read {} pages.",
    "Mopped {} minutes",
    "Check port {}.",
    "Wait {} minutes.",
    "Leak on floor {}",
    "Error code {}",
    "Mira cleans room {}.",
    "The firewall blocks port {}.",
    "The bug affects version {}.",
]

# The rules tell that these might clash, and the model decides.
CONTRADICTORY_TO_THE_MODEL = [
    ("The log is consistent.", "The log is inconsistent."),
    ("The flare gun is in the cabin.", "The flare gun is in the car."),
    ("The hull is dry.", "The hull is flooded."),
    ("The slipway requires a permit.", "No permit is needed for the slipway."),
    ("The chandlery takes cheques.", "The chandlery doesn't accept cheques."),
    ("The hull is inspected every 90 days.", "Hull inspection happens monthly."),
    ("Export region: Ulster", "Exports moved to Munster."),
]

COMPATIBLE_TO_THE_MODEL = [
    ("The hull is dry.", "The hull is varnished."),
    ("The ferry boards at 9:00.", "The ferry leaves at 9:20."),
    ("The crate weighs 2 kg.", "The crate holds 30 kg."),
    ("The watch lasts 4 hours.", "The watch starts after 2 hours."),
    ("Mira sells fish.", "Mira doesn't eat fish."),
    ("Cadets can read the log.", "Cadets can't edit the log."),
]


@pytest.fixture(scope="module")
def model():
    return load_entailment()


@pytest.fixture(params=["rules", "rules and model"])
def judge(request):
    return Judge(None if request.param == "rules" else request.getfixturevalue("model"))


def flagged(judge, one, other):
    """As the graph decides it: through the keys, and the same in either order."""
    verdicts = {
        not set(blocking_keys(earlier)[0]).isdisjoint(blocking_keys(later)[1])
        and judge.contradicts(earlier, later)
        for earlier, later in ((one, other), (other, one))
    }
    assert verdicts == {judge.contradicts(one, other)}
    return verdicts.pop()


def said(text, author="ana", context=""):
    return Assertion(author, text, context)


@pytest.mark.parametrize(("one", "other"), CONTRADICTORY)
def test_contradictory(judge, one, other):
    assert flagged(judge, said(one), said(other))


@pytest.mark.parametrize(("one", "other"), COMPATIBLE + COMPATIBLE_TO_THE_MODEL)
def test_compatible(judge, one, other):
    assert not flagged(judge, said(one), said(other))


@pytest.mark.parametrize("line", LOG_LINES)
def test_log_lines_stand_side_by_side(judge, line):
    assert not flagged(judge, said(line.format(2)), said(line.format(3)))


def test_first_person_is_the_author(judge):
    mine = said("I live in Cork.", "lucas")
    assert flagged(judge, mine, said("Lucas lives in Oslo.", "ben"))
    assert flagged(judge, mine, said("[[Lucas]] lives in Oslo.", "ben"))
    assert not flagged(judge, mine, said("I live in Oslo.", "ben"))
    assert flagged(judge, said("My manager is Jon."), said("Ana reports to Mira.", "ben"))


def test_context_is_part_of_the_subject(judge):
    staging = said("Port: 80", context="Staging")
    assert flagged(judge, staging, said("Port: 443", context="staging"))
    assert not flagged(judge, staging, said("Port: 443", context="Production"))
    assert not flagged(judge, staging, said("Port: 443"))


def test_a_neutral_heading_narrows_nothing(judge):
    assert flagged(judge, said("Standup is at 9:00.", context="Notes"), said("Standup is at 9:30."))


@pytest.mark.parametrize("context", ["Examples", "Launch > to do"])
def test_nothing_is_asserted_under_a_speculative_heading(context):
    assert blocking_keys(said("Standup is at 9:00.", context=context)) == ((), ())


def test_a_row_describes_its_first_cell(judge):
    billing = said("Service: billing | Owner: Mira", context="Service | Owner")
    assert flagged(judge, billing, said("Service: billing | Owner: Jon", context="Service | Owner"))
    assert flagged(judge, billing, said("Jon owns billing."))
    assert not flagged(judge, billing, said("Service: search | Owner: Jon", context="Service | Owner"))


def test_rows_of_a_log_stand_side_by_side(judge):
    assert not flagged(judge, said("Who: Mira | Cost: $4"), said("Who: Mira | Cost: $9"))


@pytest.mark.parametrize(("one", "other"), CONTRADICTORY_TO_THE_MODEL)
def test_doubtful_pairs_need_the_model(model, one, other):
    assert flagged(Judge(model), said(one), said(other))
    assert not flagged(Judge(None), said(one), said(other))


class Scripted:
    """Gives the scores in turn, and then agrees with everything."""

    name = "scripted"

    def __init__(self, *scores):
        self.scores = list(scores)
        self.asked = []

    def contradiction(self, premise, hypothesis):
        self.asked.append((premise, hypothesis))
        return self.scores.pop(0) if self.scores else 1.0

    entailment = contradiction


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The log is consistent.", "The log is inconsistent."),
        ("The hull is inspected weekly.", "Hull inspection happens monthly."),
    ],
)
def test_the_model_must_agree_both_ways(one, other):
    assert Judge(Scripted()).contradicts(said(one), said(other))
    assert not Judge(Scripted(1.0, 0.5)).contradicts(said(one), said(other))


def test_the_model_is_not_asked_what_the_rules_settle():
    model = Scripted()
    for one, other in CONTRADICTORY + COMPATIBLE:
        Judge(model).contradicts(said(one), said(other))
    assert model.asked == []


@pytest.mark.parametrize(
    "templates",
    [
        ("The hull is inspected every {} days.", "Hull inspection happens every {} days."),
        (
            "The slipway requires a permit - see page {}.",
            "No permit is needed for the slipway - see page {}.",
        ),
        ("The log is consistent because of fix {}.", "The log is inconsistent because of fault {}."),
    ],
)
def test_notes_from_templates_are_put_to_the_model_once(templates):
    model = Scripted()
    judge = Judge(model)
    ones, others = ([said(template.format(n)) for n in range(2, 30)] for template in templates)
    assert sum(judge.contradicts(one, other) for one in ones for other in others) > len(ones)
    assert 0 < len(model.asked) <= 4


def test_the_name_tells_whether_there_is_a_model():
    assert Judge(None).name != Judge(Scripted()).name
