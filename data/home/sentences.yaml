# Model-written templates for the functions of app.py. docs/teaching.md explains the syntax.
language: en
expansion_rules:
  light: "(light|lights|lamp|lamps|lighting)"
  here: "in [the|my] {room}"
  lit: "([the|my] {room} <light>|[the] <light> <here>)"
  heat: "(heating|heat|thermostat|temperature|temp|radiator)"
  warmth: "{celsius}[ degrees| degrees Celsius|°| C]"
  door: "[the] {door} [door]"
  goods: "[some|more] {items}[[, {items}] and [some] {items}]"
  list: "[the|my|our] [shopping|grocery] list"
  robot: "[the] (robot|vacuum|robot vacuum|hoover)"
  floors: "[the] {rooms}[[, {rooms}] (and|then|and then) [the] {rooms}]"
  suction: "(on|at|in|with) {power} [power|mode|suction]"
lists:
  room: &rooms
    values:
      - kitchen
      - bedroom
      - {in: "(living room|lounge|sitting room)", out: living_room}
      - {in: "(bathroom|bath)", out: bathroom}
      - {in: "(office|study)", out: office}
      - {in: "(hallway|hall|corridor)", out: hallway}
  rooms: *rooms
  power:
    values:
      - {in: "(quiet|silent|low)", out: quiet}
      - {in: "(normal|standard|regular)", out: normal}
      - {in: "(max|maximum|full|turbo)", out: max}
  minutes: {range: {from: 1, to: 120}}
  brightness: {range: {from: 1, to: 100}}
  celsius: {range: {from: 10, to: 28, fractions: halves}}
  label:
    values: [pasta, eggs, tea, pizza, laundry, nap, rice, oven, bread, workout, homework, roast chicken, coffee break,
      potatoes, cake, dishwasher, parking, yoga, hair dye, reading, soup, piano practice, muffins, screen time]
  items:
    values: [milk, eggs, bread, butter, apples, olive oil, toilet paper, coffee, rice, tomatoes, dish soap, cheddar,
      bananas, cat food, flour, batteries, orange juice, garlic, bin bags, yoghurt, chicken thighs, shampoo, spinach,
      peanut butter, lemons, AA batteries, green tea, frozen peas, honey, toothpaste]
  query:
    values: [jazz, the Beatles, Nina Simone, classical music, Daft Punk, Bohemian Rhapsody, lo-fi beats, Taylor Swift,
      80s rock, Here Comes the Sun, Mozart, reggae, Bob Dylan, hip hop, Dancing Queen, ABBA, piano covers, Radiohead,
      Kind of Blue, country, Beyoncé, film scores, The Rolling Stones, blues, Christmas songs, Billie Eilish]
intents:
  set_timer:
    data:
      - sentences:
          - "(set|start|make|run) [a|the] (timer|countdown) (for|of|to) {minutes} (minutes|min|mins) [for [the|my] {label}]"
          - "(set|start) a {label} timer for {minutes} (minutes|min)"
          - "[(set|start) a] {minutes} minute [{label}] (timer|countdown)"
          - "[{label}] timer[,|:] {minutes} [minutes|min]"
          - "(ring|beep|alert me|ping me|call me|tell me) in {minutes} minutes [(for|about) the {label}]"
          - "count down {minutes} minutes [(called|named) {label}]"
          - "[the] {label} (needs|takes|gets) {minutes} minutes[, time it]"
          - "time [the|my] {label} for {minutes} minutes"
          - "(I need|give me) {minutes} minutes [on the timer] [for [the|my] {label}]"
    near_misses: ["how long do {label} take", "the timer (rang|went off) [earlier]", "what time is it"]
  switch_light:
    data:
      - slots: {"on": true}
        sentences:
          - "(turn|switch|put|flick) on <lit> [(at|to) {brightness}(%| percent)]"
          - "(turn|switch|put) <lit> on"
          - "<lit> on[[,| at] {brightness}(%| percent)]"
          - "<light> on <here>"
          - "(dim|set|brighten|bring) (<lit>|the {room}) to {brightness}(%| percent)"
          - "(light up|illuminate) the {room}"
          - "(it's too dark|I can't see|I need [some] light) <here>"
      - slots: {"on": false}
        sentences:
          - "(turn|switch|shut|put) (off|out) <lit>"
          - "(turn|switch|put) <lit> (off|out)"
          - "<lit> (off|out)"
          - "<light> (off|out) <here>"
          - "(kill|cut|no more) <lit>"
          - "(make the {room} dark|darken the {room})"
    near_misses: ["the {room} <light> (is|was) (broken|on|off)", "which bulb fits the {room}", "what is the speed of light"]
  set_thermostat:
    data:
      - sentences:
          - "(set|put|turn|change) [the] <heat> [up|down] (to|at|on) <warmth> [<here>]"
          - "(set|put) the {room} [<heat>] (to|at) <warmth>"
          - "(heat|warm|cool) the ({room}|house|home) [up|down] to <warmth>"
          - "make it <warmth> [<here>]"
          - "[{room}] <heat> <warmth>"
          - "(I want|I'd like|keep) [it] [at] <warmth> [<here>]"
          - "(raise|lower|drop|bump) the <heat> to <warmth>"
          - "{room} [up|down] to {celsius} degrees"
    near_misses: ["it's {celsius} degrees outside", "how (warm|cold) is it [<here>]", "the heating bill came"]
  lock_door:
    data:
      - slots: {locked: true}
        sentences:
          - "(lock|lock up|bolt|secure) <door>"
          - "make sure <door> is locked"
          - "<door>[,] lock [it]"
      - slots: {locked: false}
        sentences:
          - "(unlock|open|open up|unbolt|release) <door>"
          - "let (me|them|the guests) in (at|through) <door>"
          - "<door>[,] unlock [it]"
    near_misses: ["is <door> (locked|open)", "who is at <door>", "I lost the key to <door>"]
  add_to_shopping_list:
    data:
      - sentences:
          - "(add|put|write|stick) <goods> (to|on) <list>"
          - "(we need|I need to buy|remember to get|buy|pick up|note down) <goods>"
          - "(we're|I'm) (out of|low on|running out of) <goods>[, (add|put) (it|that) (to|on) the list]"
          - "(shopping list|groceries|to buy): {items}[, {items}][, {items}]"
          - "<goods> (on|onto|for) <list>"
    near_misses: ["I (bought|already have) {items}", "how much (is|are) {items}", "what's on <list>"]
  play_music:
    data:
      - sentences:
          - "(play|put on|start|stream|queue up) [some|something by] {query} [<here>|on the {room} speaker]"
          - "(I want to hear|let's listen to|I'm in the mood for|give me some|how about some) {query} [<here>]"
          - "{room}[ speaker](,|:) [play] {query}"
          - "put [some] {query} on [<here>]"
      - slots: {shuffle: true}
        sentences:
          - "shuffle [some] {query} [<here>]"
          - "(play|put on) {query} [<here>] (on shuffle|shuffled|in random order|at random)"
    near_misses: ["who (is|wrote) {query}", "I (saw|heard) {query} (yesterday|live)", "let's play chess"]
  start_vacuum:
    data:
      - sentences:
          - "(vacuum|hoover|clean|sweep) <floors> [<suction>]"
          - "(send|run|start) <robot> (to|in|into|through) <floors> [<suction>]"
          - "(have|let|get) <robot> [to] (do|clean) <floors> [<suction>]"
          - "<floors> (needs|need|could use) (vacuuming|a clean|hoovering)"
          - "[do a] {power} (clean|vacuum) (of|in) <floors>"
    near_misses: ["I (cleaned|vacuumed) <floors> myself", "where is <robot>", "what is a vacuum in physics"]
