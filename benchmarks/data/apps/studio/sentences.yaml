language: en
lists:
  course:
    values: [yoga, Pilates, spinning, HIIT, Zumba, Body Pump, kickboxing, Power Yoga, bootcamp, barre, Core Blast,
      circuit training, tai chi, meditation, Vinyasa Flow, step aerobics, kettlebell basics, Stretch and Relax, salsa,
      boxing for beginners, prenatal yoga, TRX, mobility, senior fitness, Olympic lifting, hip hop dance, back fit,
      Sunrise Yoga, self-defense, functional training]
  name:
    values: [Sarah Klein, Tom Fischer, Mia Johnson, Ali Demir, Julia Santos, Ben Carter, Nina Petrova, Lukas Meyer,
      Chloe Martin, Daniel Okoye, Mei Chen, "Sean O'Brien", Hannah Berg, Diego Ramirez, Anika Sharma, Felix Braun,
      Zoe Williams, Jan de Vries, Amira Saleh, Anne-Marie Roth, Kenji Sato, Paula Nowak, Mrs. Keller, Mr. Hughes, Max,
      Emily, Jonas, Leila, Marco, Sophie]
  why:
    values: [instructor is sick, not enough sign-ups, low attendance, public holiday, broken heating, water leak,
      room unavailable, double booking, power outage, renovation work, bad weather, no substitute, trainer injured,
      scheduled by mistake, equipment repair, heat wave, staff training, fire inspection, private event, family emergency]
  clause:
    values: [the teacher is ill, nobody signed up, the room is flooded, we are closed that day, the bikes are broken,
      only two people booked, the floor is being redone]
  cause:
    values: [illness, low demand, maintenance, a burst pipe, the storm, a scheduling conflict, construction noise]
intents:
  schedule_class:
    data:
      - sentences:
          - "(schedule|add|create|set up) [a] {course:title} [class] {start} [in the {room}] [with {instructor}]"
          - "put {course:title} on the timetable {start} [for {duration}] [in the {room}][, {capacity} spots]"
          - "(can|could) you (add|schedule) a one-off {course:title} (class|session) {start} [with {instructor}] [for {capacity} people]"
          - "{instructor} (is teaching|will run|wants to teach) an extra {course:title} class {start} [in the {room}], add it"
          - "[new class:] {course:title}, {start}[, {duration}][, {room}][, {instructor}][, max {capacity}]"
          - "I'd like to (offer|run) {course:title} {start} [for {duration}] [with room for {capacity}]"
          - "{start}, (schedule|plan) {duration} of {course:title} [in the {room}]"
          - "create a class (called|named) {course:title} {start} [taught by {instructor}] [limited to {capacity} participants]"
          - "members keep asking for {course:title}, so add a class {start}"
          - "let's do {course:title} in the {room} {start}[, {instructor} teaches][, {capacity} places]"
          - "we need a {course:title} class for {capacity} people {start} [lasting {duration}]"
          - "book the {room} for a {course:title} class {start} [led by {instructor}]"
          - "(schedule|add) a {course:title} class [with {instructor}] [in the {room}]"
          - "(schedule|add) a [new] class [{start}]"
    near_misses:
      - "move class 12 to Friday at 6pm"
      - "don't schedule yoga on Sunday"
      - "add spinning on Saturday at 10 if enough people ask"
      - "raise the capacity of class 30 to 25"
      - "yesterday's Pilates class was great"
      - "what should I bring to a HIIT class"
      - "rename class 8 to Power Yoga"
  create_class_series:
    data:
      - sentences:
          - "(schedule|add|set up|create) {course:title} {rrule} at {time} [in the {room}]"
          - "(create|start) a (recurring|repeating|regular) {course:title} class {rrule} at {time}"
          - "{course:title} {rrule} {time} [{room}]"
          - "(can|could) you put {course:title} on the timetable {rrule} at {time} [in the {room}]"
          - "{rrule} at {time} (we'll have|there should be) {course:title} [in the {room}]"
          - "I'd like to (offer|run) {course:title} [in the {room}] at {time} {rrule}"
          - "new [class] series: {course:title}, {rrule}, {time}[, {room}]"
          - "the trial went well, so let's do {course:title} {rrule} at {time}"
          - "(add|create) a series (called|named) {course:title} that (runs|repeats) {rrule} [starting] at {time}"
          - "in the {room}, {course:title} at {time}, repeating {rrule}"
          - "we want a {course:title} class {rrule} at {time}, members keep asking"
          - "(schedule|add) {course:title} {rrule} [in the {room}]"
          - "set up a (recurring|repeating) [{course:title}] class [at {time}]"
    near_misses:
      - "end the Tuesday yoga series"
      - "shift the weekly spinning class to 7pm"
      - "I go to Pilates every Monday"
      - "don't make Zumba a weekly class"
      - "pause all recurring classes over the summer"
      - "how do class series work"
      - "add barre every Friday at 5 once we find a teacher"
  cancel_class:
    data:
      - sentences:
          - "(cancel|call off|scrap) class [number] {class_id}"
          - "cancel class {class_id}, [reason:] {why:reason}"
          - "(can|could) you cancel class {class_id} [because {clause:reason}]"
          - "{why:reason}, so (cancel|drop) class {class_id}"
          - "class {class_id} (is off|isn't happening|has to be cancelled)[: {why:reason}]"
          - "I (need|want|would like) to cancel class #{class_id} [due to {cause:reason}]"
          - "(take|delete|remove) class {class_id} (off|from) the timetable"
          - "class {class_id} cancel"
          - "I have to cancel a class"
      - sentences:
          - "cancel class {class_id} [due to {cause:reason}] and (notify|message|tell) (the members|everyone|the participants)"
          - "call off class {class_id}[, {why:reason}], let (everyone|the people who booked) know"
          - "message the members and cancel class {class_id} [because {clause:reason}]"
        slots: {"notify_members": true}
      - sentences:
          - "cancel class {class_id} without (notifying|messaging|telling) (anyone|the members)"
          - "cancel class {class_id}[, {why:reason}], (no notifications|don't message anyone|no need to tell the members)"
          - "(quietly|silently) cancel class {class_id} [because {clause:reason}]"
        slots: {"notify_members": false}
    near_misses:
      - "don't cancel class 21"
      - "why was class 14 cancelled"
      - "cancel class 9 if fewer than three people book"
      - "cancel Tom Fischer's membership"
      - "what is the cancellation policy"
      - "tell the members of class 33 to bring a towel"
      - "we nearly had to cancel class 6"
  assign_instructor:
    data:
      - sentences:
          - "(assign|put) {instructor} (to|on) class [number] {class_id}"
          - "(have|let) {instructor} (teach|take|lead|run) class {class_id}"
          - "{instructor} (will teach|is taking over|is covering|is subbing for) class {class_id}"
          - "(can|could) you give class {class_id} to {instructor}"
          - "class {class_id} (instructor|teacher|trainer) {instructor}"
          - "(set|change|switch) the (instructor|teacher|trainer) (of|for) class {class_id} to {instructor}"
          - "make {instructor} the (instructor|coach) for class #{class_id}"
          - "I'd like class {class_id} (taught|led) by {instructor}"
          - "the usual teacher is (sick|away), so {instructor} (takes|covers) class {class_id}"
          - "hand class {class_id} over to {instructor}[, they offered to step in]"
          - "class {class_id} goes to {instructor}"
          - "(assign an|change the) instructor for class {class_id}"
          - "assign {instructor} to a class"
    near_misses:
      - "don't give class 17 to Omar"
      - "ask Jessica whether she can cover class 5"
      - "Ingrid did a great job with class 11"
      - "put Christopher on class 28 if he's back by then"
      - "hire a new yoga instructor"
      - "how much do we pay Omar per class"
      - "add a new instructor called Pete"
  list_classes:
    data:
      - sentences:
          - "(show|open|display) [me] (the timetable|the class schedule|all classes)"
          - "(show|list|pull up) the (classes|timetable|schedule) for {period} [in the {rooms}]"
          - "what's on [in the {rooms}] {period}"
          - "(what|which classes) (is {instructor} teaching|does {instructor} teach) [{period}] [in the {rooms}]"
          - "(timetable|classes) {period} [{instructor}]"
          - "(can I see|I'd like to see) {instructor}'s (classes|schedule) [for {period}]"
          - "(list|show) [the] classes in the {rooms} (and|or) [the] {rooms} [{period}]"
          - "(what|which) classes (are there|do we have) (from {from} to {to}|between {from} and {to}) [with {instructor}]"
          - "show the timetable (from {from} on|starting {from})"
          - "list [{instructor}'s] classes (until|through|up to) {to}"
          - "(show|list) classes in all rooms except the {rooms} [for {period}]"
          - "a member is asking, are there any classes {period}"
          - "{rooms} (timetable|schedule) [{period}]"
          - "give me the schedule for the {rooms}, {rooms} and {rooms}, I'm planning the cleaning"
          - "when does {instructor} teach"
    near_misses:
      - "print next week's timetable"
      - "post the timetable on Instagram"
      - "the timetable is too crowded on Mondays"
      - "email Ingrid her schedule"
      - "which class is best for losing weight"
      - "how big is the garden room"
      - "copy this week's timetable to next week"
  show_attendance:
    data:
      - sentences:
          - "(show|display|pull up) [the] attendance [for {date}]"
          - "how many (members|people) (came|came in|showed up|trained) {date}"
          - "attendance [{date}]"
          - "how (busy|full) was (the gym|it) {date}"
          - "what was the (turnout|attendance|headcount) {date}"
          - "(can|could) you give me the (visitor numbers|check-in count) [for {date}]"
          - "I'd like to know how many members (visited|were here) {date}"
          - "(number of|total) (visits|check-ins|visitors) [{date}]"
          - "{date}, how many came to the gym"
          - "I need the attendance [from {date}] for my report"
          - "it felt (quiet|packed), how many people were in {date}"
          - "how many (members|people) have (been in|checked in) so far"
    near_misses:
      - "attendance has been poor lately"
      - "how can we improve attendance"
      - "how many members do we have in total"
      - "did Sarah Klein come in yesterday"
      - "mark Ben Carter as present"
      - "export the attendance data"
      - "alert me when more than 100 people are in"
  add_to_class:
    data:
      - sentences:
          - "(add|book) {name:member} (to|into) class [number] {class_id}"
          - "sign {name:member} up for class {class_id}"
          - "(can|could) you (enroll|register|sign up) {name:member} (in|for) class {class_id}"
          - "{name:member} (wants|would like) to (join|take|attend) class {class_id}"
          - "class {class_id} add {name:member}"
          - "put {name:member} (in|down for|on the list for) class {class_id}"
          - "(save|reserve|book) a (spot|place) in class {class_id} for {name:member}"
          - "I'd like {name:member} (added to|booked on) class #{class_id}"
          - "{name:member} just called, get them into class {class_id}"
          - "one more for class {class_id}: {name:member}"
          - "count {name:member} in for class {class_id}, they can make it after all"
          - "sign {name:member} up [for a class]"
          - "add (a member|someone) to class {class_id}"
    near_misses:
      - "don't sign Max up for class 12"
      - "is Mia Johnson in class 7"
      - "add Ali Demir to class 19 if a spot opens up"
      - "put Emily on the waitlist for class 4"
      - "create a membership for Julia Santos"
      - "Felix Braun really enjoyed class 22"
      - "how do members sign up for classes"
  remove_from_class:
    data:
      - sentences:
          - "(remove|drop|delete) {name:member} from class [number] {class_id}"
          - "take {name:member} (off|out of|off the list for) class {class_id}"
          - "(can|could) you (unenroll|unregister|withdraw) {name:member} from class {class_id}"
          - "{name:member} (can't make|won't be coming to|is dropping out of) class {class_id}[, take them off]"
          - "cancel {name:member}'s (booking|spot|place) (in|for) class {class_id}"
          - "class {class_id} remove {name:member}"
          - "I'd like {name:member} (taken off|removed from) class #{class_id}"
          - "{name:member} is (sick|injured), sign them out of class {class_id}"
          - "(cross|strike) {name:member} off class {class_id}, they booked the wrong one"
          - "{name:member} wants out of class {class_id}"
          - "free up {name:member}'s spot in class {class_id}"
          - "take {name:member} off the class list"
          - "remove (a member|someone) from class {class_id}"
    near_misses:
      - "don't take Nina Petrova off class 15"
      - "who removed Jonas from class 3"
      - "remove Ben Carter from class 26 if he doesn't pay"
      - "ban Marco from the gym"
      - "refund Zoe Williams for class 10"
      - "Leila was late for class 18"
      - "delete Lukas Meyer's account"
  clear_waitlist:
    data:
      - sentences:
          - "(clear|empty|wipe) the (waitlist|waiting list) (for|of) class [number] {class_id}"
          - "(can|could) you (clear|delete|reset) class {class_id}'s waitlist"
          - "(remove|delete) everyone (from|on) the (waitlist|waiting list) for class {class_id}"
          - "class {class_id} clear waitlist"
          - "clear waitlist {class_id}"
          - "I (want|would like) the waitlist (for|of) class {class_id} (emptied|cleared|gone)"
          - "no spots will open up in class {class_id}, so (clear|drop) the waitlist"
          - "get rid of the class {class_id} waiting list[, it's out of date]"
          - "take everybody off the waitlist for class #{class_id}"
          - "the waitlist for class {class_id} (can go|should be wiped)"
          - "(purge|flush) the wait list on class {class_id} [for good]"
          - "(clear|empty) (a|the) waitlist"
    near_misses:
      - "don't clear the waitlist for class 13"
      - "who is on the waitlist for class 20"
      - "the waitlist for class 8 is really long"
      - "clear the waitlist for class 31 after it starts"
      - "message everyone on the waitlist of class 2"
      - "remove only the first person from the waitlist for class 16"
      - "can a cleared waitlist be restored"
  reserve_room:
    data:
      - sentences:
          - "(reserve|book|block) the {room} from {start} (to|until) {end} [for {purpose}]"
          - "(reserve|book|hold) the {room} {start} for {length}[, it's for {purpose}]"
          - "(can|could) (I have|we get|you reserve) the {room} {period} [for {purpose}]"
          - "(I|we) need the {room} for {purpose} (from {start} to {end}|{period})"
          - "[room] reservation[:] {room}, {start} to {end}[, {purpose}]"
          - "{room} {period} for {purpose}"
          - "keep the {room} free between {start} and {end} [for {purpose}]"
          - "we have {purpose} {start} for {length}, (book|block off) the {room}"
          - "I'd like to (book|reserve) the {room} for {length} starting {start}"
          - "for {purpose}, put the {room} down from {start} till {end}"
          - "mark the {room} as (taken|reserved) {period}"
          - "(reserve|book) the {room} [{start}] [for {purpose}]"
          - "(reserve|book) a room {period}"
        lists:
          purpose:
            values: [deep cleaning, maintenance, personal training, physiotherapy, job interviews, floor repairs, filming,
              painting, dance rehearsal, fitness assessments, inventory, first aid training, massage appointments,
              {in: a staff meeting, out: staff meeting}, {in: a birthday party, out: birthday party},
              {in: a photo shoot, out: photo shoot}, {in: a nutrition talk, out: nutrition talk},
              {in: an equipment delivery, out: equipment delivery}, {in: a private event, out: private event},
              {in: the open day, out: open day}, {in: the Christmas party, out: Christmas party},
              {in: a safety inspection, out: safety inspection}]
    near_misses:
      - "cancel my reservation of the loft"
      - "don't book the main hall on Saturday"
      - "how much does it cost to rent the garden room"
      - "reserve the basement tomorrow from 2 to 4 if the plumber confirms"
      - "unlock the weight room"
      - "book a table for the staff dinner"
      - "the loft was left in a mess after the party"
  play_music:
    data:
      - sentences:
          - "(play|put on|start) [some] {genres} [music] [in the {room}]"
          - "play {genres} and {genres} [in the {room}]"
          - "(can|could) (we have|you play|we get) some {genres} [in the {room}|everywhere]"
          - "{genres} [music] {room}"
          - "I'd like a mix of {genres}, {genres} and {genres} [in the {room}]"
          - "the {room} (needs|could use) some {genres}"
          - "it's too quiet, (put on|throw on) {genres} [in the whole gym]"
          - "(switch|change) the music [in the {room}] to {genres}"
          - "play (everything|all genres) (except|but) {genres} [in the {room}]"
          - "let's (hear|have) {genres} [and {genres}], the warm-up is starting"
          - "(play|put on) [some] music [in the {room}]"
      - sentences:
          - "shuffle [some] {genres} [and {genres}] [in the {room}]"
          - "(play|put on) {genres} [and {genres}] [in the {room}] (on shuffle|in random order|shuffled)"
          - "{room}: {genres}, (shuffle on|random order)"
        slots: {"shuffle": true}
      - sentences:
          - "(play|put on) {genres} [and {genres}] [in the {room}] (in order|without shuffle|unshuffled)"
          - "{genres} [in the {room}] [please], (no shuffle|shuffle off|don't shuffle)"
        slots: {"shuffle": false}
    near_misses:
      - "skip this song"
      - "what song is playing in the loft"
      - "don't play techno in the garden room"
      - "play some pop in twenty minutes"
      - "the members love latin music"
      - "play Taylor Swift's new album"
      - "make a new rock playlist"
      - "put on ambient when the class ends"
  set_volume:
    data:
      - sentences:
          - "(set|change|put) the [music] volume [in the {room}] (to|at) {level} [percent]"
          - "volume {level} [{room}]"
          - "turn (the music|the volume|it) (up|down) to {level} [in the {room}]"
          - "(can|could) you (set|put) the {room} (speakers|music|volume) (to|at) {level}"
          - "I'd like the (music|sound) at {level} [percent] (in the {room}|everywhere)"
          - "{room} volume [to] {level}"
          - "it's too loud [in the {room}], (go|bring it) down to {level}"
          - "(raise|lower) the volume to {level}[, class is starting]"
          - "the volume [in the {room}] should be {level}"
          - "make the volume {level} (in the whole gym|in the {room})"
          - "(set|change) the volume [in the {room}]"
      - sentences:
          - "(mute|silence) the (music|speakers|sound) [in the {room}]"
          - "mute [the {room}]"
        slots: {"level": 0}
      - sentences:
          - "(full|max|maximum) volume [in the {room}]"
          - "turn the music all the way up [in the {room}]"
        slots: {"level": 100}
    near_misses:
      - "what's the volume in the main hall"
      - "never set the volume to 100"
      - "set the volume to 30 at 9pm"
      - "set the lights in the loft to 50 percent"
      - "is volume 80 bad for your ears"
      - "the basement speakers are crackling"
      - "mute the music if the phone rings"
  adjust_volume:
    data:
      - sentences:
          - "turn (the music|the volume|it) up [by] {change} [steps] [in the {room}]"
          - "turn (the music|the volume|it) down [by] {change} [steps] [in the {room}]"
          - "(raise|increase|boost) the volume [in the {room}] by {change}"
          - "(lower|reduce|decrease) the volume [in the {room}] by {change}"
          - "[{room}] volume (up|plus) {change}"
          - "[{room}] volume (down|minus) {change}"
          - "(can|could) you make (it|the music|the {room}) {change} (steps|notches) louder"
          - "I'd like (it|the music) {change} [steps] (quieter|softer) [in the {room}]"
          - "(we can't hear it|it's too quiet) [in the {room}], crank it up by {change}"
          - "bring the music down {change} [notches] [in the {room}], the neighbors complained"
          - "louder by {change} [everywhere|in the {room}]"
          - "take {change} off the volume [in the {room}]"
          - "turn the music (up|down) [in the {room}]"
    near_misses:
      - "don't turn the music up"
      - "who turned down the volume in the loft"
      - "turn it down by 10 if anyone complains"
      - "turn the bass up by 5"
      - "lower the volume by 20 in half an hour"
      - "the music was louder yesterday"
      - "dim the lights by 10"
  set_temperature:
    data:
      - sentences:
          - "(set|change) the (temperature|thermostat) in the {room} to {celsius} [degrees] [Celsius]"
          - "(set|put) the {room} (to|at) {celsius} degrees"
          - "(heat|warm up|warm) the {room} to {celsius} [degrees][ for hot yoga]"
          - "cool the {room} [down] to {celsius} [degrees]"
          - "{room} {celsius} (degrees|C|°C)"
          - "(can|could) you make it {celsius} degrees in the {room}"
          - "I'd like {celsius} degrees in the {room}"
          - "it's (freezing|too cold) in the {room}, turn the (heat|heating) up to {celsius}"
          - "turn the {room} (thermostat|AC) down to {celsius}, everyone is sweating"
          - "the {room} should be [at] {celsius} degrees"
          - "(thermostat|temperature|temp) {room} {celsius}"
          - "(set|change) the (temperature|thermostat) (in the {room}|to {celsius} degrees)"
    near_misses:
      - "how warm is it in the loft"
      - "don't heat the basement to 30"
      - "set the main hall to 20 degrees tomorrow morning"
      - "it's 28 degrees outside"
      - "set the sauna to 85 degrees"
      - "open the windows in the garden room"
      - "what is the best temperature for hot yoga"
      - "cool the weight room to 18 if it gets crowded"
  undo:
    data:
      - sentences:
          - "undo [that|it] [please]"
          - "(undo|reverse|revert|take back) (the|my) last (action|change|step)"
          - "take that back"
          - "(oops|whoops|my bad), undo [that]"
          - "(can|could) you (undo|reverse) (that|what you just did)"
          - "(wrong class|that was a mistake), (undo|revert) it"
          - "roll (that|the last change) back"
          - "(put|change) it back to how it was"
          - "I'd like to undo what I just did"
          - "go back one step"
          - "scratch that[, I didn't mean to]"
          - "revert [that]"
    near_misses:
      - "don't undo that"
      - "redo the last action"
      - "how does undo work"
      - "undo all of yesterday's changes"
      - "what did I just change"
      - "go back to the previous song"
