language: en
lists:
  name:
    values: [Maria Schneider, John Carter, Fatima Yilmaz, Peter Novak, Emma Wilson, Li Wei, Carlos Ortega, Hannah Krause,
      Ahmed Mansour, Olivia Brown, Jonas Richter, Grace Adeyemi, Sofia Rossi, David Cohen, Nguyen Thi Lan, "Liam O'Connor",
      Elena Petrova, Raj Patel, Marie-Claire Dubois, Tom Baker, Greta van Dijk, Helga Zimmermann, Noah Kim, Aisha Khan,
      Mrs. Fischer, Mr. Jenkins, Ms. Alvarez, Mr Kaminski, Mrs Lang, Weber, Thompson, Paul, Leonie, Mateo]
  care:
    values:
      - {in: "(wheelchair|wheelchair user|wheelchair access)", out: wheelchair}
      - {in: "(interpreter|translator|interpreter needed)", out: interpreter}
      - {in: "(fall risk|risk of falling|falls risk)", out: fall_risk}
      - {in: "(latex allergy|latex)", out: latex_allergy}
      - {in: "(hard of hearing|hearing impaired|hearing loss)", out: hard_of_hearing}
  has_need:
    values:
      - {in: "(uses a wheelchair|is in a wheelchair|needs wheelchair access)", out: wheelchair}
      - {in: "(needs an interpreter|needs a translator)", out: interpreter}
      - {in: "(is a fall risk|is unsteady on their feet|is prone to falls)", out: fall_risk}
      - {in: "(is allergic to latex|has a latex allergy)", out: latex_allergy}
      - {in: "(is hard of hearing|hears poorly|is partly deaf)", out: hard_of_hearing}
  lost_need:
    values:
      - {in: "(no longer uses a wheelchair|is out of the wheelchair)", out: wheelchair}
      - {in: "(doesn't need an interpreter anymore|no longer needs a translator)", out: interpreter}
      - {in: "(is no longer a fall risk|is steady on their feet again)", out: fall_risk}
      - {in: "(isn't allergic to latex after all|has no latex allergy)", out: latex_allergy}
      - {in: "(isn't hard of hearing|hears fine now)", out: hard_of_hearing}
  paid_how:
    values:
      - {in: "(in cash|cash|with cash)", out: cash}
      - {in: "(by|with) (card|credit card|debit card|Visa)", out: card}
      - {in: "(by|via) (bank transfer|transfer|wire)", out: bank_transfer}
intents:
  book_appointment:
    data:
      - sentences:
          - "(book|schedule) {name:patient} [for] {start} [with [Dr.] {doctor}] [for {reason}]"
          - "(book|make|create|set up) an appointment for {name:patient} {start} [with {doctor}] [for {duration}]"
          - "(can|could) you (fit|squeeze|put) {name:patient} in {start} [with Dr. {doctor}][, it's about {reason}]"
          - "{name:patient} (needs|wants|would like) an appointment {start} [for {reason}]"
          - "{name:patient} would like to see [Dr.] {doctor} {start} [about {reason}]"
          - "[new] appointment[:] {name:patient}, {start}[, {doctor}][, {duration}][, {reason}]"
          - "{name:patient} {start} {reason}"
          - "I need {duration} with [doctor] {doctor} for {name:patient} {start}[, reason: {reason}]"
          - "{start}, put {name:patient} down for {reason} [with {doctor}]"
          - "{name:patient} called about {reason}, book them in {start} [for {duration}]"
          - "give {name:patient} the slot {start} [with {doctor}][, {duration}]"
          - "please have [Dr.] {doctor} see {name:patient} {start} [for {duration}]"
          - "I'd like to book {name:patient} with whoever is free {start}"
          - "(book|schedule) an appointment [for {name:patient}] [with {doctor}]"
          - "book an appointment {start} [for {reason}]"
        lists:
          reason:
            values: [back pain, blood work, migraine, sore throat, knee pain, dizziness, high blood pressure, vaccination,
              stitches removal, allergy testing, test results, persistent cough, diabetes review, wound care, insomnia,
              stomach cramps, travel advice, {in: a checkup, out: checkup}, {in: a flu shot, out: flu shot},
              {in: a follow-up, out: follow-up}, {in: an ECG, out: ECG}, {in: a skin rash, out: skin rash},
              {in: an ear infection, out: ear infection}, {in: a prescription renewal, out: prescription renewal},
              {in: a sprained ankle, out: sprained ankle}]
    near_misses:
      - "don't book Mr. Jenkins for Friday"
      - "how long is a standard appointment"
      - "book Emma Wilson for Monday at 9 if her results are back"
      - "put Peter Novak on the waiting list"
      - "book a taxi for Mrs. Fischer at 3pm"
      - "Raj Patel was happy with his appointment"
      - "send Tom Baker a reminder about his appointment"
      - "refer Sofia Rossi to a cardiologist"
  reschedule_appointment:
    data:
      - sentences:
          - "(move|reschedule|shift) appointment [number] {appointment_id} to {start}"
          - "(can|could) (you|we) (push|move|change) appointment {appointment_id} to {start}"
          - "appointment {appointment_id} (needs to move|has to be moved|should be changed) to {start}"
          - "(appointment|appt) {appointment_id} new time {start}"
          - "the patient (can't make it|is stuck at work), (move|rebook) {appointment_id} to {start}"
          - "(postpone|put off) appointment #{appointment_id} until {start}"
          - "bring appointment {appointment_id} forward to {start}"
          - "I'd like appointment {appointment_id} to (be|start) {start} instead"
          - "(rebook|reschedule) {appointment_id} for {start}[, same doctor]"
          - "{start} works better for appointment {appointment_id}, please change it"
          - "switch booking {appointment_id} to {start}, the old time clashes"
          - "(reschedule|move) appointment {appointment_id}"
          - "I need to move an appointment [to {start}]"
    near_misses:
      - "don't move appointment 214"
      - "give appointment 88 to a different doctor"
      - "who rescheduled appointment 301"
      - "move appointment 45 to Friday at 10 if someone cancels"
      - "make appointment 120 fifteen minutes longer"
      - "patients keep rescheduling at the last minute"
      - "is there a fee for rescheduling"
  cancel_appointment:
    data:
      - sentences:
          - "(cancel|call off|delete) appointment [number] {appointment_id}"
          - "cancel (appointment|booking|appt) {appointment_id}, [reason:] {why:reason}"
          - "(can|could) you cancel appointment {appointment_id} [because {clause:reason}]"
          - "{why:reason}, so (cancel|drop) appointment {appointment_id}"
          - "appointment {appointment_id} (is off|has to be cancelled)[: {why:reason}]"
          - "I (need|want|would like) to cancel #{appointment_id} [due to {cause:reason}]"
          - "(appt|appointment) {appointment_id} cancel"
          - "(scrap|cancel) appointment {appointment_id} and free up the slot"
          - "I need to cancel an appointment"
        lists: &cancel_reasons
          why:
            values: [patient is sick, doctor is ill, double booking, no longer needed, patient moved away, family emergency,
              booked by mistake, feeling better, no transport, work conflict, patient in hospital, on vacation,
              insurance problem, lab results delayed, changed practice, no childcare, patient request, equipment failure,
              bad weather, referred elsewhere]
          clause:
            values: [the doctor is away, she has recovered, he can't get off work, it was booked twice, their car broke down,
              the patient has a fever]
          cause:
            values: [illness, a scheduling conflict, a train strike, staff shortage, a funeral, snow]
      - sentences:
          - "cancel appointment {appointment_id} [due to {cause:reason}] and (text|notify|tell|inform) the patient"
          - "(cancel|call off) {appointment_id}[, {why:reason}], (let the patient know|send them a text)"
          - "text the patient and cancel appointment {appointment_id} [because {clause:reason}]"
        slots: {"notify_patient": true}
        lists: *cancel_reasons
      - sentences:
          - "cancel appointment {appointment_id} without (texting|notifying|telling) the patient"
          - "cancel [appointment] {appointment_id}[, {why:reason}], (no text|don't notify them|no need to message the patient)"
          - "(quietly|silently) cancel appointment {appointment_id} [because {clause:reason}]"
        slots: {"notify_patient": false}
        lists: *cancel_reasons
    near_misses:
      - "don't cancel appointment 57"
      - "why was appointment 133 cancelled"
      - "cancel appointment 92 if he isn't here by noon"
      - "what is our cancellation policy"
      - "we had a lot of cancellations today"
      - "mark appointment 76 as a no-show"
      - "text the patient of appointment 40 to bring her insurance card"
  list_appointments:
    data:
      - sentences:
          - "(show|list|open|display) [me] (the schedule|the appointments|all appointments)"
          - "(show|pull up|bring up) the (schedule|appointments) for {period}"
          - "what (appointments|patients) does [Dr.] {doctor} have [{period}]"
          - "[Dr.] {doctor} (schedule|appointments) [{period}]"
          - "who's (coming in|booked) {period} [with {doctor}]"
          - "(can I see|I'd like to see) [Dr.] {doctor}'s (calendar|schedule|appointments) [for {period}]"
          - "list [the] appointments (from {from} to {to}|between {from} and {to}) [for {doctor}]"
          - "what's (booked|on the schedule) (from {from} on|starting {from})"
          - "show [{doctor}'s] appointments (until|through|up to) {to}"
          - "how (busy|full) (are we|is {doctor}) {period}"
          - "appointments {period}"
          - "I'm planning shifts, give me the bookings for {period}"
          - "what does {period} look like for doctor {doctor}"
    near_misses:
      - "print tomorrow's schedule"
      - "the schedule was packed last week"
      - "email Dr. Vogel her appointments"
      - "what are our opening hours"
      - "export the appointments to Outlook"
      - "what is Dr. Tanaka's specialty"
      - "tell me when a slot opens up on Friday"
  find_patient:
    data:
      - sentences:
          - "(find|look up|search for) [patient] {query}"
          - "(pull up|open|show|bring up) the (record|file|chart) (for|of) {query}"
          - "(can|could) you (find|look up) {query} [in the system]"
          - "do we have (a record|a file|anything) (for|under) {query}"
          - "patient (search|lookup) {query}"
          - "I (need|would like) to see {name:query}'s (record|file|chart|details)"
          - "is {name:query} (a patient here|registered with us|in our system)"
          - "(which patient has|who has|search by) the [phone] number {phone:query}"
          - "(look up|find the patient with) insurance number {insurance:query}"
          - "{name:query} is on the phone, get me their record"
          - "missed a call from {phone:query}, which patient is that"
          - "search the (records|patients) for {query}[, the lab is asking]"
          - "(find|look up) a patient"
        lists:
          query:
            values: [Maria Schneider, John Carter, Yilmaz, Novak, Emma Wilson, Li Wei, Ortega, Hannah Krause, Mansour,
              Grace Adeyemi, "O'Connor", Petrova, Raj Patel, Mrs. Fischer, Zimmermann, Noah Kim, "0171 2345678", "555-0142",
              "+49 30 901820", A123456789, K482910375, "88273645"]
          phone:
            values: ["0151 98765432", "030 4455667", "555-0199", "+44 7700 900123", "01762233445", "089 123 456"]
          insurance:
            values: [B987654321, T550123987, X110293847, "4417 2209 31", "INS-20481", "70345129"]
    near_misses:
      - "delete John Carter's record"
      - "change Emma Wilson's phone number"
      - "register a new patient called Lea Martin"
      - "don't open Mrs. Fischer's file"
      - "find the nearest pharmacy"
      - "how long do we keep patient records"
      - "merge the two records for Peter Novak"
  check_in_patient:
    data:
      - sentences:
          - "(check|sign) in {name:patient}"
          - "(can|could) you check {name:patient} in [please]"
          - "{name:patient} (is here|has arrived|just walked in|is at the desk)"
          - "check-in {name:patient}"
          - "mark {name:patient} as (arrived|here|present)"
          - "{name:patient} is here for their appointment, (check|sign) them in"
          - "I'd like to check in {name:patient}, they just came in"
          - "(add|put) {name:patient} (to|in) the queue"
          - "check in (a|the next) patient"
      - sentences:
          - "check in {name:patient}[,] (as urgent|it's urgent|as an emergency|with priority)"
          - "{name:patient} (is here|just arrived), (put them first|front of the queue|needs to be seen right away)"
          - "(urgent|priority|emergency) check-in [for] {name:patient}"
          - "check {name:patient} in ahead of everyone else[, they're in a lot of pain]"
        slots: {"urgent": true}
      - sentences:
          - "check in {name:patient}, (not urgent|no rush|normal queue)"
          - "{name:patient} (is here|has arrived), (nothing urgent|they can wait their turn)"
        slots: {"urgent": false}
    near_misses:
      - "check out Maria Schneider"
      - "Mr. Jenkins hasn't arrived yet"
      - "don't check in Tom Baker"
      - "check in Aisha Khan when she gets here"
      - "how many people are in the queue"
      - "call the next patient into room 2"
      - "Li Wei says he'll be ten minutes late"
  add_patient_flags:
    data:
      - sentences:
          - "(add|put) [the|a] {flags} flag (to|on|for) {name:patient}"
          - "(flag|mark|tag) {name:patient} (as|with|for) {care:flags} [and {care:flags}]"
          - "add {flags} and {flags} to {name:patient}'s (record|file|chart)"
          - "{name:patient} {has_need:flags}[, please flag that]"
          - "(note|record) that {name:patient} {has_need:flags} and {has_need:flags}"
          - "(can|could) you (set|add) {care:flags} (on|for) {name:patient}"
          - "{name:patient} add (flag {flags}|flags {flags}, {flags})"
          - "I'd like {name:patient}'s record to (show|say) {care:flags}"
          - "(new|add) care flags for {name:patient}: {flags}, {flags} and {flags}"
          - "so the nurses know, flag {name:patient} for {care:flags}"
          - "{name:patient} (needs|should get) (a|the) {care:flags} (flag|alert)"
          - "add a [care] flag (to|for) {name:patient}"
          - "add the {flags} flag"
    near_misses:
      - "book an interpreter for Tuesday"
      - "don't flag Mr. Jenkins as a fall risk"
      - "is the entrance wheelchair accessible"
      - "flag Helga Zimmermann as diabetic"
      - "add a latex allergy for Noah Kim if the test is positive"
      - "order more latex-free gloves"
      - "what does the fall risk flag mean"
  remove_patient_flags:
    data:
      - sentences:
          - "(remove|delete|clear) the {flags} flag (from|for|on) {name:patient}"
          - "take {care:flags} [and {care:flags}] off {name:patient}'s (record|file|chart)"
          - "(can|could) you (remove|drop) {flags} and {flags} (from|for) {name:patient}"
          - "{name:patient} {lost_need:flags}[, remove the flag]"
          - "(unflag|unmark) {name:patient} (as|for) {care:flags}"
          - "{name:patient} remove (flag {flags}|flags {flags}, {flags})"
          - "the {care:flags} flag on {name:patient} is (wrong|outdated), (take it off|delete it)"
          - "I'd like {flags} (removed|cleared) from {name:patient}'s record"
          - "(clear|remove) all flags except {flags} (for|from) {name:patient}"
          - "get rid of {care:flags} for {name:patient}, it was added by mistake"
          - "update the record, {name:patient} {lost_need:flags} and {lost_need:flags}"
          - "remove a [care] flag from {name:patient}"
          - "take off the {flags} flag"
    near_misses:
      - "don't remove the latex allergy flag from Emma Wilson"
      - "who took the wheelchair flag off Peter Novak"
      - "remove the fall risk flag from Mrs Lang once the doctor agrees"
      - "move the wheelchair out of the hallway"
      - "cancel the interpreter for tomorrow"
      - "keep the hard of hearing flag on Mr. Jenkins"
      - "am I allowed to remove care flags"
  set_wait_time:
    data:
      - sentences:
          - "(set|change|update) the [estimated] (wait|wait time|waiting time) to {minutes} [minutes]"
          - "(show|display|put) {minutes} minutes on the [waiting room] screen"
          - "wait [time] {minutes} [min|minutes]"
          - "the wait is [now|about] {minutes} minutes[, update the screen]"
          - "(can|could) you make the (wait|waiting time) {minutes} minutes"
          - "the (screen|display|board) should (say|show) {minutes} minutes"
          - "I'd like the waiting room to see a {minutes} minute wait"
          - "(raise|lower|increase|reduce) the wait [time] to {minutes} [minutes]"
          - "we're (busy|catching up), put the wait at {minutes} minutes"
          - "let the waiting room know it's {minutes} minutes [right now]"
          - "new waiting time: {minutes} minutes"
          - "(set|update) the wait time"
      - sentences:
          - "(show|display) no wait on the screen"
          - "(reset|set) the wait [time] to zero[, the room is empty]"
        slots: {"minutes": 0}
    near_misses:
      - "what's the current wait time"
      - "turn off the waiting room screen"
      - "a patient complained about waiting 50 minutes"
      - "don't set the wait to 60 minutes"
      - "set the wait to 20 minutes after lunch"
      - "show the news on the waiting room screen"
      - "what was the average wait last week"
  adjust_wait_time:
    data:
      - sentences:
          - "(increase|extend|lengthen|raise) the (wait|wait time|waiting time) by {change} [minutes]"
          - "(reduce|shorten|cut|lower) the (wait|wait time|waiting time) by {change} [minutes]"
          - "add [another] {change} minutes to the (wait|waiting room screen)"
          - "(take|knock|shave) {change} minutes off the (wait|estimate)"
          - "wait [time] (up|plus) {change}"
          - "wait [time] (down|minus) {change}"
          - "(can|could) you make the wait {change} minutes longer"
          - "I'd like the screen to show {change} minutes less"
          - "(we had an emergency|the doctor is running behind), bump the wait up by {change} [minutes]"
          - "bring the wait down by {change} minutes, (someone cancelled|we've caught up)"
          - "it'll be {change} minutes more, update the wait"
          - "subtract {change} minutes from the waiting time"
          - "(increase|shorten) the wait [time]"
    near_misses:
      - "don't add any more minutes to the wait"
      - "how can we reduce waiting times"
      - "add 15 minutes to the wait if Dr. Osei is late"
      - "why did the wait go up by 20 minutes"
      - "extend the lunch break by 10 minutes"
      - "make the waiting room screen brighter"
      - "the wait always gets longer on Mondays"
  block_calendar:
    data:
      - sentences:
          - "block [Dr.] {doctor}'s calendar from {start} (to|until) {end} [for {label}]"
          - "block (off|out) {period} for [Dr.] {doctor}[, label it {label}]"
          - "block [Dr.] {doctor} {start} for {length} [as {label}]"
          - "[Dr.] {doctor} is (out|away|unavailable) from {start} (to|until) {end} [for {label}]"
          - "no (appointments|bookings) for {doctor} (between {start} and {end}|{period})[, {label}]"
          - "(can|could) you keep {doctor}'s (calendar|schedule) (free|clear) {period} [for {label}]"
          - "[calendar] block[:] {doctor}, {start} to {end}[, {label}]"
          - "I'd like to (reserve|hold) {length} in {doctor}'s calendar {start} for {label}"
          - "doctor {doctor} has {label} {start} for {length}, block it [off]"
          - "mark {doctor} as (busy|unavailable) {period} [with the note {label}]"
          - "put a block (called|named) {label} on {doctor}'s calendar from {start} till {end}"
          - "make sure nobody can book {doctor} from {start} until {end}"
          - "block [Dr.] {doctor}'s calendar [{start}] [for {label}]"
        lists:
          label:
            values: [lunch, house calls, surgery, admin time, paperwork, training, vacation, hospital rounds, sick leave,
              teaching, chart review, personal time, nursing home visit, phone consultations, school pickup, research,
              CPR course, {in: a conference, out: conference}, {in: a staff meeting, out: staff meeting},
              {in: a dentist visit, out: dentist visit}, {in: a webinar, out: webinar}, {in: an interview, out: interview}]
    near_misses:
      - "unblock Dr. Haddad's calendar on Friday"
      - "why is Dr. Vogel's calendar blocked"
      - "don't block Dr. Tanaka's afternoon"
      - "block this phone number"
      - "block Dr. Osei tomorrow from 2 to 4 if the conference is confirmed"
      - "share Dr. Lindqvist's calendar with the nurses"
      - "Dr. Hartmann enjoyed his vacation"
  create_recurring_session:
    data:
      - sentences:
          - "(set up|create|schedule|add) [a] {title} {rrule} at {time}"
          - "(create|add) a (recurring|repeating) session (called|named) {title}, {rrule} at {time}"
          - "{title} {rrule} {time}"
          - "(can|could) you put {title} in the calendar {rrule} at {time}"
          - "{rrule} at {time} we (have|hold|run) {title}, (add it|set it up)"
          - "I'd like [a] {title} at {time} {rrule}"
          - "we're starting [a] {title}, {rrule}, (beginning|starting) at {time}"
          - "new (series|recurring session): {title}, {time}, {rrule}"
          - "let's (do|hold|offer) {title} {rrule} at {time}[, there's demand for it]"
          - "{title} should (repeat|take place|run) {rrule} at {time}"
          - "(schedule|set up) {title} {rrule}"
          - "make {title} a (regular|recurring) session [at {time}]"
          - "set up a (repeating|recurring) session [{rrule}]"
        lists:
          title:
            values: [walk-in hour, team meeting, flu clinic, blood draw hour, diabetes group, morning huddle, baby clinic,
              case review, vaccination clinic, phone consultation hour, staff training, wound clinic, prenatal class,
              quit smoking group, hygiene briefing, journal club, nutrition counseling, asthma clinic, billing review,
              open surgery, back school, stock check, travel medicine hour]
    near_misses:
      - "stop the weekly team meeting"
      - "when is the walk-in hour"
      - "move the morning huddle to 8:30"
      - "skip the flu clinic this Wednesday"
      - "don't set up a Saturday walk-in hour"
      - "the team meeting runs over every Monday"
      - "add a diabetes group on Tuesdays at 5 if enough people sign up"
  record_payment:
    data:
      - sentences:
          - "(record|log|enter|add) a payment of {amount} [euros] from {name:patient} [{paid_how:method}] [{date}]"
          - "{name:patient} [just] paid {amount} [euros] [{paid_how:method}]"
          - "{name:patient} paid {amount} euros {date} [{paid_how:method}]"
          - "payment[:] {name:patient}, {amount} [euros][, {method}][, {date}]"
          - "(received|got|took) {amount} euros [{paid_how:method}] from {name:patient} [{date}]"
          - "(can|could) you (book|note|register) a {method} payment of {amount} euros (for|from) {name:patient}"
          - "I'd like to put down {amount} euros as paid by {name:patient} [{date}]"
          - "{date} {amount} euros came in from {name:patient} [{paid_how:method}], please record it"
          - "{name:patient} {amount} euros {method}"
          - "{name:patient} settled the bill, {amount} euros [{paid_how:method}]"
          - "I forgot to enter {name:patient}'s payment [from {date}], it was {amount} euros"
          - "(record|log) a [{method}] payment [from {name:patient}]"
          - "enter a payment of {amount} euros"
    near_misses:
      - "refund 30 euros to Maria Schneider"
      - "John Carter still owes us 80 euros"
      - "do we take credit cards"
      - "send Raj Patel an invoice for 120 euros"
      - "don't record Tom Baker's 25 euros yet"
      - "Emma Wilson will pay 60 euros next week"
      - "print a receipt for Mrs. Fischer"
      - "how much cash did we take today"
  set_online_booking:
    data:
      - sentences:
          - "(turn|switch) on online booking [for the clinic]"
          - "(enable|activate|reopen|resume) (online|web) (booking|bookings|scheduling)"
          - "online booking on"
          - "(let|allow) patients [to] book (online|on the website) [again]"
          - "(can|could) you (turn|switch) online booking [back] on"
          - "we have free slots again, open up online booking"
          - "I'd like patients to be able to book through the website"
        slots: {"enabled": true}
      - sentences:
          - "(turn|switch|shut) off online booking [for the whole clinic]"
          - "(disable|deactivate|pause|stop) (online|web) (booking|bookings|scheduling)"
          - "online booking off"
          - "(don't let patients book|stop patients from booking) (online|on the website) [anymore]"
          - "(can|could) you (turn|switch) online booking off[, we're overloaded]"
          - "we're (short-staffed|full), (close online booking|no more online bookings)"
          - "I want website booking (disabled|switched off)"
        slots: {"enabled": false}
    near_misses:
      - "is online booking on"
      - "turn off online booking for Dr. Vogel only"
      - "switch online booking on next Monday"
      - "don't turn off online booking"
      - "patients love the online booking"
      - "how does online booking work"
      - "disable online booking if we get too full"
      - "update the opening hours on the website"
  undo:
    data:
      - sentences:
          - "undo [that|it] [please]"
          - "(undo|reverse|revert) (the|my) (last|most recent) (action|change|entry)"
          - "take that back"
          - "(oops|whoops|oh no), undo [that]"
          - "(can|could) you (undo|reverse) (that|what I just did)"
          - "(wrong patient|that was a mistake), (undo|reverse) it"
          - "roll (that|the last step) back"
          - "put it back (the way|how) it was"
          - "I'd like to take back my last action"
          - "go back one step"
          - "scratch that[, I clicked the wrong thing]"
          - "revert [that]"
    near_misses:
      - "don't undo that"
      - "redo it"
      - "can a cancellation be undone"
      - "undo everything from this morning"
      - "what was the last action at this desk"
      - "undo what my colleague did at the other desk"
