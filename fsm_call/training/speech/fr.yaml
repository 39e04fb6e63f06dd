# Model-labelled. An action is "imperative | infinitive | thing | participle".
actions:
  - allume la lumière | allumer la lumière | la lumière | allumée
  - éteins le chauffage | éteindre le chauffage | le chauffage | éteint
  - ouvre le portail | ouvrir le portail | le portail | ouvert
  - ferme la fenêtre | fermer la fenêtre | la fenêtre | fermée
  - déverrouille la porte | déverrouiller la porte | la porte | déverrouillée
  - verrouille la voiture | verrouiller la voiture | la voiture | verrouillée
  - supprime le fichier | supprimer le fichier | le fichier | supprimé
  - efface le rendez-vous | effacer le rendez-vous | le rendez-vous | effacé
  - envoie la facture à {name} | envoyer la facture à {name} | la facture | envoyée
  - vire {n} euros à {name} | virer {n} euros à {name} | l'argent | viré
  - réserve une table pour {n} | réserver une table pour {n} | la table | réservée
  - mets un réveil à {time} | mettre un réveil à {time} | le réveil | mis
  - annule la commande | annuler la commande | la commande | annulée
  - vide la corbeille | vider la corbeille | la corbeille | vidée
  - désactive la caméra | désactiver la caméra | la caméra | désactivée
  - dis à {name} que je ne viens pas | dire à {name} que je ne viens pas | le message | envoyé
fillers: {name: [Anne, Luc, maman, Madame Diallo], time: [7 heures, 18h30], day: [demain, vendredi, le 12]}
before: ["(salut|bonjour|bon|alors)[,]", "(Je suis dehors|Il fait froid|Je n'ai pas le temps|Il n'y a personne)(.|,)"]
therefore: [", alors", ", donc", ". Maintenant"]
after: ["[,] (s'il te plaît|merci|maintenant|stp|{day})"]
frames:
  action:
    - "{do}"
    - "{do}"
    - "{to_do}"
    - (peux-tu|tu peux|pourrais-tu|pouvez-vous|est-ce que tu peux|veux-tu bien) {to_do}[ ?]
    - (je veux|je voudrais|j'aimerais|il faut|merci de|je dois|veuillez) {to_do}
    - (n'oublie pas de|pense à|n'hésite pas à) {to_do}
    - (n'attends pas|pas de questions|pas grave), {do}
    - ({name}|{day}|{time}|{n}|pour {n} personnes|il fait trop sombre|j'ai froid|il me faut un taxi)
  question:
    - est-ce que {thing} (est|a été|était) [bien|encore|déjà] {done}[ ?]
    - "{thing} (est|est-elle|est-il|a été) [bien|toujours] {done} ?"
    - (qui a|as-tu|est-ce que {name} a|quand as-tu|pourquoi a-t-on|ai-je) {done} {thing}[ ?]
    - (comment|qui peut|est-il prudent de|combien ça coûte de|faut-il un code pour) {to_do}[ ?]
    - (dis-moi|vérifie|sais-tu) si {thing} est {done}
  negation:
    - "{negated}"
    - "{negated}"
    - (ne pas|surtout ne pas|ne jamais|pas besoin de|inutile de|il ne faut pas|je ne veux pas|évite de|merci de ne pas|tu ne dois pas|interdit de|pas la peine de) {to_do}
    - "{thing} ne doit (pas|jamais) être {done}"
  remark:
    - (j'ai|{name} a|on a|quelqu'un a) [déjà] {done} {thing} [hier|ce matin|par erreur]
    - "{thing} (a été|était déjà) {done} [hier]"
    - (devrais-je|je vais peut-être|un jour je veux|{name} voulait|j'hésite à|avant il fallait) {to_do}[ ?]
    - que se passe-t-il si (je décide de|on essaie de) {to_do}[ ?]
    - '{name} (a dit|a écrit) : "{do}"'
    - (merci|super, merci|au revoir|intéressant)
  agreement: ["(oui|ouais|d'accord|bien sûr|exact|c'est ça|vas-y|je confirme|ok)[,] [s'il te plaît|fais-le]"]
  refusal: ["(non|surtout pas|annule|laisse tomber|oublie|stop|pas maintenant|finalement non)[,] [merci]"]
  correction: ["(non|plutôt|je voulais dire|non, plutôt|pardon|attends|mets plutôt)[,] ({time}|{day}|{name}|{n})"]
effects:
  reads: [afficher, chercher, obtenir, lister, consulter, calculer, affiche, recherche]
  changes: [allumer, créer, envoyer, réserver, régler, modifier, démarrer, ajouter, ouvrir, envoie, crée]
  destroys: [supprimer, effacer, annuler, vider, déverrouiller, réinitialiser, supprime, efface]
things: [un fichier, un rendez-vous, la lumière, la porte, la météo, un message, une commande, le réveil, le solde]
details: [""]
# What goes around the values of an answer.
replies:
  opening: ["", "", "(c'est|je veux|peut-être|disons|oui,)"]
  correction: ["(non|plutôt|je voulais dire|mets plutôt|et)[,]"]
  apology: ["(non|pardon|je veux dire|plutôt|non, attends)[,]"]
  naming: ["{parameter} (est|:)"]
  joint: ["", ",", et]
  closing: ["", "", ., "[,] (s'il te plaît|merci|ça ira)"]
