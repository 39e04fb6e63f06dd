# Model-labelled. An action is "imperative | infinitive | thing | participle | subjunctive | past".
actions:
  - enciende la luz | encender la luz | la luz | encendida | enciendas la luz | encendió la luz
  - apaga la calefacción | apagar la calefacción | la calefacción | apagada | apagues la calefacción | apagó la calefacción
  - abre la puerta | abrir la puerta | la puerta | abierta | abras la puerta | abrió la puerta
  - cierra la ventana | cerrar la ventana | la ventana | cerrada | cierres la ventana | cerró la ventana
  - desbloquea el coche | desbloquear el coche | el coche | desbloqueado | desbloquees el coche | desbloqueó el coche
  - borra el archivo | borrar el archivo | el archivo | borrado | borres el archivo | borró el archivo
  - elimina la cita | eliminar la cita | la cita | eliminada | elimines la cita | eliminó la cita
  - envía la factura a {name} | enviar la factura a {name} | la factura | enviada | envíes la factura a {name} | envió la factura
  - transfiere {n} euros a {name} | transferir {n} euros | el dinero | transferido | transfieras {n} euros | transfirió {n} euros
  - reserva una mesa para {n} | reservar una mesa para {n} | la mesa | reservada | reserves una mesa | reservó una mesa
  - pon una alarma a {time} | poner una alarma a {time} | la alarma | puesta | pongas la alarma | puso la alarma
  - cancela el pedido | cancelar el pedido | el pedido | cancelado | canceles el pedido | canceló el pedido
  - vacía la papelera | vaciar la papelera | la papelera | vaciada | vacíes la papelera | vació la papelera
  - desactiva la cámara | desactivar la cámara | la cámara | desactivada | desactives la cámara | desactivó la cámara
  - dile a {name} que no voy | decirle a {name} que no voy | el mensaje | enviado | le digas nada a {name} | le dijo que no
fillers: {name: [Ana, Jorge, mamá, el señor Ruiz], time: [las 7, las ocho y media], day: [mañana, el viernes, el 12]}
before: ["(hola|oye|vale|bueno)[,]", "(Estoy fuera|Hace frío|No tengo tiempo|No hay nadie)(.|,)"]
therefore: [", así que", ", ahora", ". Por favor"]
after: ["[,] (por favor|gracias|ahora|ya|{day})"]
frames:
  action:
    - "[por favor] {do}"
    - "{to_do}"
    - "[¿](puedes|podrías|puede|te importa|me ayudas a) {to_do}[?]"
    - (quiero|necesito|me gustaría|hay que|vamos a|quisiera) {to_do}
    - (no olvides|no te olvides de|acuérdate de|no dejes de) {to_do}
    - (quiero|necesito) que {you_do}
    - (no esperes|sin preguntas|no importa), {do}
    - ({name}|{day}|{time}|{n}|para {n} personas|está muy oscuro|tengo frío|necesito un taxi)
  question:
    - "[¿](está|fue|sigue|ya está|estaba) {done} {thing}[?]"
    - "[¿]{thing} (está|fue|sigue) {done}?"
    - "[¿](quién|cuándo se|por qué se|alguien|a qué hora se) {did}[?]"
    - "[¿](cómo se puede|quién puede|es seguro|cuánto cuesta|es posible sin clave) {to_do}[?]"
    - (dime|comprueba|sabes|no sé) si {thing} está {done}
  negation:
    - (no|nunca|por favor no|jamás|todavía no|mejor no|no quiero que|prefiero que no|te pido que no) {you_do}
    - (no|nunca|por favor no) {you_do}
    - (no hace falta|no quiero|no hay que|no debes|evita|prohibido|ni se te ocurra|no es necesario) {to_do}
    - "{thing} no debe ser {done}"
  remark:
    - ({name}|mi vecino|alguien) [ya] {did} [ayer|esta mañana|sin querer]
    - "{thing} (fue|ya estaba|quedó) {done} [ayer]"
    - "[¿](debería|quizá voy a|algún día quiero|{name} quería|estoy pensando en|antes solía|gracias por) {to_do}[?]"
    - "[¿]qué (pasa|pasaría) (al|si decido) {to_do}[?]"
    - '{name} (dijo|escribió): "{do}"'
    - (gracias|genial, gracias|adiós|interesante)
  agreement: ["(sí|si|claro|vale|correcto|de acuerdo|exacto|adelante|por supuesto|confirmo)[,] [por favor|hazlo]"]
  refusal: ["(no|mejor no|cancela|olvídalo|déjalo|para|de ninguna manera|ahora no)[,] [gracias]"]
  correction: ["(no|mejor|quise decir|no, mejor|perdón|cámbialo a|espera)[,] ({time}|{day}|{name}|{n})"]
effects:
  reads: [mostrar, buscar, obtener, listar, consultar, calcular, muestra, busca]
  changes: [encender, crear, enviar, reservar, poner, cambiar, iniciar, añadir, abrir, envía, crea]
  destroys: [borrar, eliminar, cancelar, vaciar, desbloquear, restablecer, borra, elimina]
things: [un archivo, una cita, la luz, la puerta, el tiempo, un mensaje, un pedido, la alarma, el saldo]
details: [""]
# What goes around the values of an answer.
replies:
  opening: ["", "", "(es|quiero|quizá|por favor|digamos|sí,)"]
  correction: ["(no|mejor|quise decir|cámbialo a|y)[,]"]
  apology: ["(no|perdón|quiero decir|mejor|no, espera)[,]"]
  naming: ["{parameter} (es|:)"]
  joint: ["", ",", "y"]
  closing: ["", "", ., "[,] (por favor|gracias|está bien)"]
