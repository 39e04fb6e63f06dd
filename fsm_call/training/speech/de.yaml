# Model-labelled. An action is "imperative | infinitive | thing | participle", for {do}, {to_do}, {thing} and {done}.
actions:
  - schalte das Licht ein | das Licht einschalten | das Licht | eingeschaltet
  - mach die Heizung aus | die Heizung ausmachen | die Heizung | ausgemacht
  - öffne das Tor | das Tor öffnen | das Tor | geöffnet
  - schließ die Tür auf | die Tür aufschließen | die Tür | aufgeschlossen
  - schließe das Fenster | das Fenster schließen | das Fenster | geschlossen
  - sperr das Auto ab | das Auto absperren | das Auto | abgesperrt
  - lösche die Datei | die Datei löschen | die Datei | gelöscht
  - entferne den Termin | den Termin entfernen | der Termin | entfernt
  - schick die Rechnung an {name} | die Rechnung an {name} schicken | die Rechnung | geschickt
  - überweise {n} Euro an {name} | {n} Euro an {name} überweisen | das Geld | überwiesen
  - buche einen Tisch für {n} | einen Tisch für {n} buchen | der Tisch | gebucht
  - stell einen Wecker auf {time} | einen Wecker auf {time} stellen | der Wecker | gestellt
  - starte die Waschmaschine | die Waschmaschine starten | die Waschmaschine | gestartet
  - storniere die Bestellung | die Bestellung stornieren | die Bestellung | storniert
  - spiel Musik | Musik spielen | die Musik | gespielt
  - leere den Papierkorb | den Papierkorb leeren | der Papierkorb | geleert
  - deaktiviere die Kamera | die Kamera deaktivieren | die Kamera | deaktiviert
  - schreib {name}, dass ich nicht komme | {name} schreiben, dass ich nicht komme | die Nachricht | geschrieben
fillers: {name: [Anna, Jens, Mama, Frau Özdemir], time: [7 Uhr, halb neun, "18:30"], day: [morgen, Freitag, den 12.]}
before: ["(hallo|hey|okay|also|gut)[,]", "(Ich bin unterwegs|Es ist kalt|Ich habe keine Zeit|Niemand ist da)(.|,)"]
therefore: [", also", ", deshalb", ". Jetzt"]
after: ["[,] (bitte|danke|jetzt|sofort|{day})"]
frames:
  action:
    - "[bitte] {do}"
    - "[bitte] {to_do}"
    - (kannst du|könntest du|würdest du|können Sie) [bitte|mal] {to_do}[?]
    - (ich möchte|ich will|ich muss|ich würde gern|lass uns|du sollst) {to_do}
    - (vergiss nicht|denk daran|nicht vergessen)(,|:) {to_do}
    - "{thing} (soll|muss|kann jetzt) {done} werden"
    - (nicht warten|keine Fragen|kein Problem), {do}
    - ({name}|{day}|{time}|{n}|für {n} Personen|es ist zu dunkel|mir ist kalt|ich brauche ein Taxi)
  question:
    - (ist|wurde|war) {thing} [schon|noch|wirklich] {done}[?]
    - (hast du|hat {name}|habe ich|wer hat|wann hast du|warum hat jemand) {thing} {done}[?]
    - (wie kann man|wer darf|wann muss ich|darf man|wie oft soll man) {to_do}[?]
    - (weißt du|prüf mal|sag mir), ob {thing} {done} (ist|wurde)
    - ist (das Licht|der Herd|die Tür|das Fenster) [noch] (an|aus|offen|zu)[?]
  negation:
    - "[bitte] {thing} (nicht|auf keinen Fall|niemals|noch nicht) {verb}"
    - "{negated}"
    - "{negated}"
    - (nicht|bitte nicht|niemals|auf keinen Fall|bloß nicht) {to_do}
    - (du sollst nicht|du darfst nicht|ich will nicht|du musst nicht|niemand soll|ich möchte auf keinen Fall) {to_do}
    - "{thing} (darf|soll|muss) (nicht|nie) {done} werden"
    - ich will nicht, dass {thing} {done} wird
  remark:
    - (ich habe|{name} hat|wir haben|jemand hat) [gestern|schon|vorhin|aus Versehen] {thing} {done}
    - "{thing} (wurde|wird immer|war) [gestern|von {name}] {done}"
    - (soll ich|sollte man|vielleicht werde ich|irgendwann will ich|{name} wollte|früher musste man) {to_do}[?]
    - was (passiert|wäre), wenn {thing} {done} (wird|würde)[?]
    - '{name} (sagte|schrieb): "{do}"'
    - (danke|super, danke|tschüss|interessant)
  agreement: ["(ja|jawohl|genau|klar|richtig|okay|sicher|gerne|stimmt|einverstanden)[,] [bitte|mach das|mach es]"]
  refusal: ["(nein|nee|lieber nicht|abbrechen|vergiss es|lass es|stopp|doch nicht|auf keinen Fall)[,] [danke]"]
  correction: ["(nein|nee|doch lieber|ich meinte|besser|nein, lieber|Moment)[,] ({time}|{day}|{name}|{n}) [stattdessen]"]
effects:
  reads: [anzeigen, suchen, abrufen, auflisten, prüfen, berechnen, finden]
  changes: [einschalten, erstellen, senden, buchen, stellen, ändern, starten, hinzufügen, öffnen, abspielen]
  destroys: [löschen, entfernen, endgültig löschen, stornieren, leeren, entriegeln, zurücksetzen]
things: [eine Datei, einen Termin, das Licht, die Tür, das Wetter, eine Nachricht, eine Bestellung, den Wecker, den Kontostand]
details: [""]
# What goes around the values of an answer.
replies:
  opening: ["", "", "(es ist|ich möchte|vielleicht|bitte|sagen wir|ja,)"]
  correction: ["(nein|nee|doch lieber|ich meinte|besser|und)[,]"]
  apology: ["(nein|Moment|ich meine|nein, doch lieber|besser)[,]"]
  naming: ["{parameter} (ist|:)"]
  joint: ["", ",", und]
  closing: ["", "", ., "[,] (bitte|danke|wäre gut)"]
