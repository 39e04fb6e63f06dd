# Model-labelled. An action is "imperative | infinitive | thing | participle", for {do}, {to_do}, {thing} and {done}.
fillers: {name: [Anna, Jens, Mama, Frau Özdemir], time: [7 Uhr, halb neun, "18:30"], day: [morgen, Freitag, den 12.]}
before: ["(hallo|hey|okay|also|gut)[,]", "(Ich bin unterwegs|Es ist kalt|Ich habe keine Zeit|Niemand ist da)(.|,)"]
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
