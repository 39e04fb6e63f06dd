"""Spanish."""

from fsm_call.judging.languages.table import Phrasebook, Questions

PHRASEBOOK = Phrasebook(
    assent="sí, sip, vale, claro, claro que sí, por supuesto, desde luego, de acuerdo, adelante, dale, venga, hazlo, "
    "correcto, exacto, eso es, así es, confirmo, confirmar, confirmado, está bien, perfecto, procede, continúa, "
    "seguro, estoy seguro, estoy segura, sin duda, afirmativo",
    no="no",
    refusal="cancela, cancelar, cancélalo, mejor no, déjalo, olvídalo, para, ni hablar, todavía no, ahora no",
    courtesy="por favor, porfa, gracias, ya, pues, y",
    irony="sí ya, ya claro",
    verbs={
        "delete": "borra, borrar, bórralo, bórrala, elimina, eliminar, elimínalo, elimínala",
        "send": "envía, enviar, envíalo, paga, pagar, págalo, págale",
    },
    objects="eso, esto",
    cancelling="sí cancélalo, sí cancélala",
    correcting="perdón, perdona, espera, mejor, digo, quiero decir, quise decir, es, era, solo",
    places="ahí, allí",
    references="esto, eso, lo, ahí, allí, aquí, este, esta, ese, esa",
    pointers="este, esta, estos, estas, ese, esa, esos, esas",
    adding="también, además, añade, agrega, y",
    removing="no, sin, excepto, salvo, menos, quita, en vez de, en lugar de",
    ending="fin, final, termina, termine, acaba, acabe, extiende, salida",
    keeping="mismo, misma, igual",
    skipping="ninguno, ninguna, nadie, nada, omitir, saltar, da igual, no importa",
    last="último, última",
    questions=Questions(
        how_many="¿Cuántos {subject}?",
        value="¿Qué pongo en «{subject}»?",
        clause="¿Qué pongo en «{subject}»?",
        date="¿Para qué día?",
        time="¿A qué hora?",
        datetime="¿Qué día y a qué hora?",
        duration="¿Durante cuánto tiempo?",
        period="¿Para qué período?",
        time_on="¿A qué hora el {day}?",
        which="¿Cuál: {choices}?",
        yes_or_no="{subject}: ¿sí o no?",
        state="«{subject}»: ¿sí o no?",
        between="Tiene que estar entre {low} y {high}. {question}",
        at_least="Tiene que ser como mínimo {low}. {question}",
        at_most="Tiene que ser como máximo {high}. {question}",
        did_you_mean="¿Quieres decir {choices}?",
        call="{call}. ¿Es correcto?",
        functions="¿Qué quieres: {actions}?",
        confirm="{call}. ¿Lo confirmas?",
        rest="No puedo hacer {unused}. {call}. ¿Hago solo eso?",
        quotation="«{text}»",
        yes="sí",
        no="no",
    ),
)
