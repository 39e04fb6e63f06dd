"""French."""

from fsm_call.judging.languages.table import Phrasebook, Questions

PHRASEBOOK = Phrasebook(
    assent="oui, ouais, ouaip, d'accord, d'acc, bien sûr, tout à fait, absolument, exactement, certainement, "
    "évidemment, volontiers, vas-y, allez-y, allons-y, fais-le, faites-le, je confirme, confirmer, confirmé, "
    "je valide, c'est bon, c'est ça, ça marche, parfait, entendu, je suis sûr, je suis sûre, affirmatif",
    no="non, nan",
    refusal="annule, annuler, annulez, laisse tomber, oublie, surtout pas, pas maintenant, pas encore, "
    "garde-le, garde-la, arrête",
    courtesy="s'il te plaît, s'il vous plaît, stp, svp, merci, alors, et",
    irony="ouais c'est ça, oui c'est ça oui",
    verbs={
        "delete": "supprime, supprimer, supprimez, efface, effacer, effacez",
        "send": "envoie, envoyer, envoyez, paie, payer, payez",
    },
    objects="le, la, les, ça",
    cancelling="oui annule-le, oui annule-la",
    correcting="pardon, désolé, attends, plutôt, en fait, je veux dire, c'est, c'était, seulement",
    places="là-bas, là-dedans",
    references="ça, ceci, cela, celui-ci, celle-ci, celui-là, celle-là, là, ici, -le, -la, -les",
    pointers="ce, cet, cette, ces",
    adding="aussi, également, ajoute, en plus, et",
    removing="pas, sans, sauf, enlève, retire, au lieu de",
    ending="fin, finit, finir, termine, prolonge, prolonger, départ",
    keeping="même, inchangé, garde",
    skipping="aucun, aucune, personne, rien, passer, passe, peu importe",
    last="dernier, dernière",
    questions=Questions(
        how_many="Combien de {subject} ?",
        value="Que dois-je mettre pour « {subject} » ?",
        clause="Que dois-je mettre pour « {subject} » ?",
        date="Pour quel jour ?",
        time="À quelle heure ?",
        datetime="Quel jour et à quelle heure ?",
        duration="Pendant combien de temps ?",
        period="Pour quelle période ?",
        time_on="À quelle heure le {day} ?",
        which="Lequel : {choices} ?",
        yes_or_no="{subject} : oui ou non ?",
        state="« {subject} » : oui ou non ?",
        between="Il faut une valeur de {low} à {high}. {question}",
        at_least="Il faut au moins {low}. {question}",
        at_most="Il faut au plus {high}. {question}",
        did_you_mean="Voulez-vous dire {choices} ?",
        call="{call}. C'est bien ça ?",
        functions="Que voulez-vous : {actions} ?",
        confirm="{call}. Vous confirmez ?",
        rest="Je ne peux pas faire {unused}. {call}. Dois-je faire seulement cela ?",
        quotation="« {text} »",
        yes="oui",
        no="non",
    ),
)
