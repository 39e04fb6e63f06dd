"""German."""

from fsm_call.judging.languages.table import Phrasebook, Questions

PHRASEBOOK = Phrasebook(
    assent="ja, j, jo, jep, jup, jap, jawohl, klar, na klar, alles klar, sicher, ganz sicher, ich bin sicher, "
    "ich bin mir sicher, natürlich, selbstverständlich, genau, richtig, korrekt, stimmt, passt, passt so, gern, gerne, "
    "gut, in ordnung, geht klar, einverstanden, bestätigen, bestätigt, ich bestätige, auf jeden fall, unbedingt, "
    "mach das, mach es, mach's, mach, mach mal, mach ruhig, tu es, los, leg los, nur zu, weiter",
    no="nein, nee, ne, nö",
    refusal="abbrechen, abbruch, stopp, lieber nicht, doch nicht, lass es, lass mal, lass das, "
    "vergiss es, behalten, auf keinen fall, weder noch",
    courtesy="bitte, danke, vielen dank, einfach, jetzt, dann, und",
    irony="ja ja",
    verbs={
        "delete": "löschen, lösch, lösche, entfernen, entferne, weg damit, kann weg",
        "send": "senden, sende, abschicken, zahlen, bezahlen, überweisen, überweise",
    },
    objects="es, das, sie, ihn",
    cancelling="ja stornier es, ja storniere es, ja sag es ab",
    correcting="sorry, entschuldigung, moment, doch, lieber, eher, ich meine, ich meinte, stattdessen, es ist, nur",
    places="dort, da drin",
    references="es, das, dies, ihn, dort, da, hier, das hier, davon, dazu, dafür",
    pointers="diese, dieser, diesen, dieses, diesem, ausgewählte, ausgewählten, markierte, markierten, aktuelle, "
    "aktuellen",
    adding="auch, außerdem, dazu, zusätzlich, plus, und, noch",
    removing="nicht, ohne, außer, statt, anstatt, kein, keine",
    ending="ende, endet, enden, verlängern, verlängere, schluss, abreise",
    keeping="gleich, gleiche, gleiches, selbe, bleibt",
    skipping="keine, keiner, keins, niemand, nichts, egal, überspringen, weglassen, ohne",
    last="letzte, letztere, letzteres",
    questions=Questions(
        how_many="Wie viele {subject}?",
        value="Was soll ich für „{subject}“ nehmen?",
        clause="Was soll ich für „{subject}“ nehmen?",
        date="Für welchen Tag?",
        time="Um wie viel Uhr?",
        datetime="An welchem Tag und um wie viel Uhr?",
        duration="Wie lange?",
        period="Für welchen Zeitraum?",
        time_on="Um wie viel Uhr am {day}?",
        which="Was soll es sein: {choices}?",
        yes_or_no="{subject}: ja oder nein?",
        state="„{subject}“: ja oder nein?",
        between="Das muss zwischen {low} und {high} liegen. {question}",
        at_least="Das muss mindestens {low} sein. {question}",
        at_most="Das darf höchstens {high} sein. {question}",
        did_you_mean="Meinst du {choices}?",
        call="{call}. Stimmt das?",
        functions="Was möchtest du: {actions}?",
        confirm="{call}. Bist du sicher?",
        rest="{unused} geht nicht. {call}. Soll ich nur das tun?",
        quotation="„{text}“",
        yes="ja",
        no="nein",
    ),
)
