language: en
lists:
  customer:
    values: [Anna Schmidt, Lukas Meyer, Priya Nair, Tom Fletcher, Sofia Rossi, Mehmet Yilmaz, Chen Wei, Emma Johansson,
      Carlos Ortega, Fatima El Amrani, "Liam O'Connor", Yuki Tanaka, Pieter van Dijk, Olga Petrova, Kwame Mensah,
      Marie-Claire Dubois, David Cohen, Hannah Vogel, Nguyen Thi Lan, Jack Robinson, Katrin Müller, Samuel Okafor,
      Isabel Santos, Ben Carter, Zofia Nowak, Omar Khalil, Mrs Hoffmann, Mr Patel, Ms Green, Dr Albrecht, Laura, Max,
      Ingrid, Paolo, Nadia, Steve, Zimmermann, Jensen, Garcia, Kim]
  kind:
    values:
      - {in: "(city bike|city bicycle|town bike|commuter bike)", out: city bike}
      - {in: "(e-bike|ebike|e bike|electric bike|pedelec)", out: e-bike}
      - {in: "(mountain bike|mountainbike|MTB)", out: mountain bike}
      - {in: "(road bike|racing bike|racer)", out: road bike}
      - {in: "(cargo bike|cargo bicycle|box bike)", out: cargo bike}
      - {in: "(kids bike|kid's bike|children's bike|child's bike)", out: kids bike}
      - {in: "(tandem|tandem bike|two-seater)", out: tandem}
  kinds:
    values:
      - {in: "(city bikes|city bicycles|town bikes|commuter bikes)", out: city bike}
      - {in: "(e-bikes|ebikes|e bikes|electric bikes|pedelecs)", out: e-bike}
      - {in: "(mountain bikes|mountainbikes|MTBs)", out: mountain bike}
      - {in: "(road bikes|racing bikes|racers)", out: road bike}
      - {in: "(cargo bikes|cargo bicycles|box bikes)", out: cargo bike}
      - {in: "(kids bikes|kids' bikes|children's bikes|bikes for kids)", out: kids bike}
      - {in: "(tandems|tandem bikes|two-seaters)", out: tandem}
  place:
    values:
      - {in: "(Old Town|the old town|the Old Town (branch|shop))", out: Old Town}
      - {in: "(Central Station|Central|the station|the (main|train) station|the Central Station branch)", out: Central Station}
      - {in: "(Riverside|the Riverside (branch|shop)|the shop by the river)", out: Riverside}
      - {in: "(University|the university|[the] uni|the campus shop|the University branch)", out: University}
  helmet:
    values:
      - {in: "(with a helmet|with helmets|helmet included|including helmets|plus helmet|and add helmets|helmets too)", out: true}
      - {in: "(no helmet|no helmets [needed]|without a helmet|without helmets|skip the helmets|they bring their own helmets)", out: false}
  refund:
    values:
      - {in: "([and] refund the deposit|[and] (pay|give) the deposit back|and return the deposit|with a [full] refund|deposit goes back)", out: true}
      - {in: "([but] keep the deposit|no refund|without a refund|[but] don't refund the deposit|without refunding the deposit|the deposit is forfeited)", out: false}
  condition:
    values:
      - {in: "([it's] damaged|with [some] damage|it's broken|it has a bent wheel|badly scratched|in bad shape|mark it as damaged)", out: true}
      - {in: "(no damage|undamaged|not damaged|without damage|in (good|perfect) (shape|condition)|all fine|not a scratch)", out: false}
  priority:
    values:
      - {in: "([it's] urgent|mark it [as] urgent|high priority|rush job|asap|it jumps the queue)", out: true}
      - {in: "([it's] not urgent|no rush|no hurry|(normal|low) priority|it can wait)", out: false}
  why:
    values:
      - {in: "(was stolen|got stolen|has been stolen|got nicked|was taken by a thief)", out: stolen}
      - {in: "(was sold|has been sold|is sold|went to a buyer)", out: sold}
      - {in: "(is worn out|is too old|has worn out|is rusted through)", out: worn out}
      - {in: "(was in an accident|was wrecked in a crash|got hit by a car|crashed)", out: accident}
  state:
    values:
      - {in: "(queued|in the queue|not started yet|waiting to be started)", out: queued}
      - {in: "(in progress|being worked on|underway|ongoing)", out: in progress}
      - {in: "(waiting (for|on) parts|awaiting parts|on hold for spares)", out: waiting for parts}
      - {in: "(ready for pickup|ready to (collect|be picked up)|ready|finished)", out: ready for pickup}
  business:
    values:
      - {in: "(rental|bike rental|bike hire)", out: rentals}
      - {in: "(repair|workshop)", out: repairs}
      - {in: "(accessory|accessories)", out: accessories}
  job:
    values: [flat rear tire, replace brake pads, squeaky front brake, new chain and cassette, gears skipping,
      true the back wheel, bleed hydraulic brakes, broken spoke, full service, battery not charging, loose headset,
      bent derailleur hanger, fit a child seat, creaking bottom bracket, front light not working, puncture, fork service,
      motor cuts out uphill, swap the saddle, snapped shifter cable, install mudguards and rack, tubeless conversion,
      wobbly left pedal, annual inspection, display shows error 503, rewrap handlebar tape, seatpost stuck,
      chain keeps falling off, crash damage check, mount winter tires, cracked rim, adjust gears, kickstand replacement,
      firmware update, brake adjustment, rusty chain]
  remark:
    values: [customer approved the quote, parts ordered, waiting for the new derailleur, call before doing any extra work,
      the chain is worn too, left a voicemail, customer will pick up on Friday, already paid in cash,
      frame has a small crack near the seat tube, key is in the top drawer, needs a test ride, covered by warranty,
      supplier says two more weeks, do not replace the saddle, wrong size tire was delivered, charger left with the bike,
      rear brake still rubs, owner wants the old parts back, "don't go over 120 euros", used 2 inner tubes,
      scratch on the fork was there before, ask Amira about the motor, could not reproduce the noise,
      her husband will collect it, battery tested fine, brake pads are on backorder, send the invoice by email,
      she prefers black grips, bike is in the basement, check the spokes again, customer is on holiday until the 14th,
      quote raised to 85 euros, bolts are seized, gave 10 percent off for the delay, second visit for the same problem]
intents:
  create_reservation:
    data:
      - sentences:
          - "(reserve|book|hold) (a|one) {kind:bike_kind} for {customer:customer_name} {pickup_at} [for {duration_minutes}] [at {place:branch}] [{helmet:include_helmet}]"
          - "[please] (reserve|book) {quantity} {kinds:bike_kind} for {customer:customer_name}, {pickup_at} [at {place:branch}] [for {duration_minutes}] [{helmet:include_helmet}]"
          - "{customer:customer_name} (wants|needs|would like) [to (rent|hire)] a {kind:bike_kind} {pickup_at} [for {duration_minutes}] [from {place:branch}]"
          - "{customer:customer_name} (called and wants|is asking for|needs) {quantity} {kinds:bike_kind} {pickup_at}[, {helmet:include_helmet}]"
          - "(can|could) you (put|set) aside a {bike_kind} [at {place:branch}] for {customer:customer_name}, (pickup|picking up) {pickup_at}"
          - "(make|create|add|enter) a (reservation|booking) for {customer:customer_name}: {quantity} {kinds:bike_kind}, {pickup_at}[, {duration_minutes}][, {branch}][, {helmet:include_helmet}]"
          - "[new] (reservation|booking) {customer:customer_name} {bike_kind} {pickup_at} [{branch}] [{helmet:include_helmet}]"
          - "(I'd like|I need|I want) to (book|reserve) a {kind:bike_kind} {helmet:include_helmet} for {pickup_at} (under|under the name|in the name of) {customer:customer_name}"
          - "put {customer:customer_name} down for {quantity} {kinds:bike_kind} [at {place:branch}] {pickup_at} [for {duration_minutes}]"
          - "{pickup_at}, {quantity} {kinds:bike_kind} for {customer:customer_name}[, {helmet:include_helmet}][, pickup at {place:branch}]"
          - "book {customer:customer_name} a {kind:bike_kind} for {duration_minutes} (starting|from) {pickup_at}"
          - "(there's a group tour|we have a family coming|it's for a company outing), [so] (reserve|block) {quantity} {kinds:bike_kind} {pickup_at} for {customer:customer_name} [{helmet:include_helmet}]"
          - "at {place:branch}, (hold|save|keep) a {kind:bike_kind} for {customer:customer_name}, (he's|she's|they're) coming {pickup_at}"
          - "{customer:customer_name} will (pick up|collect) {quantity} {kinds:bike_kind} {pickup_at} [at {place:branch}], (book it|please reserve them|put that in)"
          - "{bike_kind} rental for {customer:customer_name}, {pickup_at}, {duration_minutes} minutes[, {helmet:include_helmet}]"
          - "(can|could) (I|we) get {quantity} {kinds:bike_kind} [from {place:branch}] {pickup_at} [for {duration_minutes}], [the] name is {customer:customer_name}"
          - "(reserve|book) a {kind:bike_kind} for {customer:customer_name} [at {place:branch}] [please]"
          - "(I need to|let's) (reserve|book) {quantity} {kinds:bike_kind} [for {pickup_at}]"
          - "(book|reserve) a bike for {customer:customer_name} [{pickup_at}]"
          - "(make|start|take) a [new] (reservation|booking) [for {customer:customer_name}]"
      - sentences:
          - "(book|reserve) (a pair of|a couple of) {kinds:bike_kind} for {customer:customer_name} {pickup_at} [at {place:branch}] [{helmet:include_helmet}]"
        slots: {"quantity": 2}
    near_misses:
      - "move Anna Schmidt's reservation to Saturday"
      - "don't book the tandem for Mr Patel yet"
      - "who has a reservation this afternoon"
      - "how much is an e-bike for three hours"
      - "Tom reserved a cargo bike last week and loved it"
      - "if it stays dry, book a road bike for Laura"
      - "book a table for four at the Riverside cafe"
      - "are helmets included in the price"
      - "email Priya her booking confirmation"
  cancel_reservation:
    data:
      - sentences:
          - "[please] cancel the (reservation|booking) (for|of|under) {customer:customer_name} [{refund:refund_deposit}]"
          - "(cancel|drop|scrap|delete) {customer:customer_name}'s (reservation|booking)[, {refund:refund_deposit}]"
          - "{customer:customer_name} (cancelled|wants to cancel|called to cancel|has to cancel)[, {refund:refund_deposit}]"
          - "(can|could|would) you (cancel|call off|remove) the [bike] booking under [the name] {customer:customer_name} [{refund:refund_deposit}]"
          - "{customer:customer_name} (is sick|can't make it|isn't coming|missed the train), [so] cancel (the|their|his|her) (reservation|booking) [{refund:refund_deposit}]"
          - "(cancel|cancellation) [for] {customer:customer_name}[, {refund:refund_deposit}]"
          - "(I need|I'd like|we have) to cancel {customer:customer_name}'s [upcoming] (reservation|rental) [{refund:refund_deposit}]"
          - "take {customer:customer_name}'s (booking|reservation) (off the calendar|out of the system)"
          - "(void|call off) the reservation for {customer:customer_name}, (plans changed|the trip is off|they booked twice)"
          - "{customer:customer_name} (no longer needs|doesn't want) the (bike|bikes), cancel it [{refund:refund_deposit}]"
          - "cancel (a|the|that) (reservation|booking) [{refund:refund_deposit}]"
      - sentences:
          - "(refund|pay back|return) {customer:customer_name}'s deposit and cancel the (booking|reservation)"
          - "cancel and refund {customer:customer_name} [please]"
          - "cancel for {customer:customer_name}, (he gets|she gets|they get) the (money|deposit) back"
        slots: {"refund_deposit": true}
      - sentences:
          - "keep the deposit and cancel {customer:customer_name}'s (booking|reservation)"
          - "cancel the booking for {customer:customer_name}, (we keep the deposit|no money back|the deposit stays with us)"
        slots: {"refund_deposit": false}
    near_misses:
      - "don't cancel Emma Johansson's reservation"
      - "what is our cancellation policy"
      - "did Mr Patel cancel his booking"
      - "cancel Max's booking if he isn't here by noon"
      - "undo the cancellation for Sofia Rossi"
      - "how much deposit did Jensen pay"
      - "cancel the order with our tire supplier"
      - "lots of people cancel when it rains"
  extend_rental:
    data:
      - sentences:
          - "[please] extend [the rental (of|for|on)] bike [number] {bike_number} by {extra_minutes}"
          - "add {extra_minutes} to [the rental (of|on)] bike {bike_number}"
          - "give (bike|number) {bike_number} (another|an extra) {extra_minutes}"
          - "(can|could) you (extend|prolong) [bike] {bike_number} (by|for) [another] {extra_minutes}"
          - "the (customer|guy|woman|couple) (on|with) [bike] {bike_number} (wants|needs) (another|an additional) {extra_minutes}"
          - "bike {bike_number} (plus|extend|extension) {extra_minutes}"
          - "{extra_minutes} (more|extra|longer) (for|on) bike {bike_number} [please]"
          - "(they're running late|they got lost|they're enjoying the ride), [so] extend [bike] {bike_number} by {extra_minutes}"
          - "push [back] the return (of|time for) bike {bike_number} by {extra_minutes}"
          - "let them keep (bike|number) {bike_number} {extra_minutes} longer"
          - "(I'd like|I need|I want) to (extend|lengthen) bike {bike_number}'s rental by {extra_minutes} minutes"
          - "bike {bike_number} (is staying out|will be out) [for] {extra_minutes} longer[, update the rental]"
          - "(put|tack) {extra_minutes} more minutes on bike #{bike_number}[, they just called]"
          - "(extend|add time to) [the rental for] bike {bike_number}"
          - "extend (the|a|this) rental [by {extra_minutes}]"
    near_misses:
      - "when is bike 42 due back"
      - "don't extend bike 118, someone is waiting for it"
      - "shorten the rental of bike 7 by an hour"
      - "what does an extra hour cost"
      - "extend our opening hours on Saturday"
      - "bike 63 was already extended twice"
      - "if they call again, give bike 20 another hour"
      - "who is riding bike 305"
  check_in_bike:
    data:
      - sentences:
          - "[please] check in bike [number] {bike_number} [at {place:branch}][, {condition:damaged}][, battery [at] {battery_percent} percent]"
          - "bike {bike_number} (is back|just came back|was returned|has been returned) [at {place:branch}][, {condition:damaged}]"
          - "(can|could) you check [bike] {bike_number} [back] in [at {place:branch}] [with {battery_percent}% battery]"
          - "(mark|log|register) (bike|number) {bike_number} as returned [(at|to) {place:branch}][, {condition:damaged}]"
          - "(end|close|finish) the rental (of|for|on) bike {bike_number}[, it's at {place:branch}][, {condition:damaged}]"
          - "(return|check-in|checkin) [bike] {bike_number} [{branch}] [{condition:damaged}] [battery {battery_percent}]"
          - "[a] customer [just] (dropped off|brought back|returned) [bike] {bike_number} [at {place:branch}] [with {battery_percent} percent left]"
          - "(e-bike|ebike|bike) {bike_number} [is] back with {battery_percent}(%| percent) (charge|battery|left)[, {condition:damaged}]"
          - "{branch} here, (we got|just got) {bike_number} back[, {condition:damaged}][, charge is {battery_percent}%]"
          - "(I'd like|I need) to (check in|sign in|book back in) bike #{bike_number}[, {condition:damaged}]"
          - "(the tour is over|they're done riding|they came back early), [so] check in [bike] {bike_number} [at {place:branch}]"
          - "battery {battery_percent}%, {condition:damaged}, check in [bike] {bike_number}"
          - "(check in|log) a returned bike [at {place:branch}]"
      - sentences:
          - "bike {bike_number} came back [to {place:branch}] (damaged|broken|with a cracked mudguard|with a dent in the frame)[, check it in]"
          - "(damaged return|returned damaged): bike {bike_number} [at {place:branch}][, {battery_percent}% battery]"
        slots: {"damaged": true}
      - sentences:
          - "[bike] {bike_number} is back [at {place:branch}] (in one piece|and looks fine|with nothing broken)[, {battery_percent} percent battery]"
        slots: {"damaged": false}
      - sentences:
          - "check in [bike] {bike_number} [at {place:branch}], [the] battery is (empty|dead|completely flat)"
        slots: {"battery_percent": 0}
      - sentences:
          - "bike {bike_number} (returned|is back) [at {place:branch}] (fully charged|with a full battery)"
        slots: {"battery_percent": 100}
    near_misses:
      - "has bike 57 come back yet"
      - "don't check in bike 12, it's still out"
      - "what's the battery level of bike 230"
      - "check in bike 88 once it shows up"
      - "bike 19 still hasn't been returned"
      - "can customers return bikes at another branch"
      - "charge the battery of bike 140"
      - "undo the check-in of bike 33"
  create_repair_ticket:
    data:
      - sentences:
          - "(open|create|start) a [new] [repair] ticket (for|called|titled) {job:title}[, customer {customer:customer_name}][, due {due_date}][, {priority:urgent}]"
          - "new (repair|ticket|repair ticket|workshop job)[:] {job:title} [for {customer:customer_name}][, {mechanic}][, {estimate_eur} euros][, {priority:urgent}]"
          - "(can|could) you (log|write up|file) a repair for {customer:customer_name}: {job:title}[, (ready|done) by {due_date}]"
          - "{customer:customer_name} (brought in|dropped off) (a|his|her) bike, {job:title}[, open a ticket][, {priority:urgent}]"
          - "(make|add) a ticket for {customer:customer_name}'s bike, {job:title}, [and] (give it|assign it) to {mechanic}[, quoted {estimate_eur} euros]"
          - "(I need|I'd like|we need) a [repair] ticket for {job:title}[, estimate €{estimate_eur}][, finished by {due_date}]"
          - "{job:title} for {customer:customer_name}, (put it in the workshop queue|make a ticket|new ticket) [for {mechanic}]"
          - "repair ticket {job:title} [{customer:customer_name}] [due {due_date}] [{estimate_eur} EUR]"
          - "(open|create) a job for {mechanic}: {job:title}[, the owner is {customer:customer_name}][, deadline {due_date}]"
          - "(book in|enter|register) a repair, {job:title}, for {customer:customer_name}, {mechanic} (does it|will do it) [by {due_date}] [for {estimate_eur} euros]"
          - "I quoted {customer:customer_name} {estimate_eur} euros for {job:title}, [please] (open a ticket|write it up)[, {priority:urgent}]"
          - "{customer:customer_name} needs the bike back by {due_date}, [so] (open|raise) a ticket: {job:title}"
          - "ticket for {job:title}, customer {customer:customer_name}, mechanic {mechanic}, due {due_date}, [about] {estimate_eur} euros[, {priority:urgent}]"
          - "[please] add {job:title} as a new repair [for {customer:customer_name}]"
          - "(open|create|start) a [new] repair ticket [for {customer:customer_name}]"
      - sentences:
          - "(open|create|log) (an urgent|a rush|a high priority) (ticket|repair) [for {customer:customer_name}]: {job:title}[, {mechanic} should do it][, due {due_date}]"
          - "(urgent|rush) (repair|job)[:] {job:title} [for {customer:customer_name}][, {estimate_eur} euros]"
          - "new ticket, {job:title}, [and] put it at the (front|top) of the queue"
        slots: {"urgent": true}
    near_misses:
      - "how do I fix a flat tire"
      - "what do we charge for new brake pads"
      - "don't open a ticket for the loose bell, I fixed it"
      - "change the estimate on ticket 2041 to 90 euros"
      - "mark ticket 3310 as urgent"
      - "open a ticket if the noise comes back"
      - "order ten more inner tubes"
      - "the workshop was really busy today"
  assign_repair:
    data:
      - sentences:
          - "[please] (assign|reassign) (ticket|repair|job) [number] {ticket_number} to {mechanic}"
          - "(give|hand|pass) [ticket] {ticket_number} to {mechanic}"
          - "{mechanic} (takes|will take|should take|is taking over|gets) [ticket] {ticket_number}"
          - "(can|could) you put {mechanic} on (ticket|repair|job) {ticket_number}"
          - "(have|let) {mechanic} (handle|do|work on|take care of) [repair] [ticket] {ticket_number}"
          - "[ticket] {ticket_number} (to|goes to|is for) {mechanic}"
          - "(I'd like|I want|I need) {mechanic} to (take|handle|take over) ticket #{ticket_number}"
          - "(move|transfer|switch) (ticket|repair) {ticket_number} [over] to {mechanic}[, (he|she) knows that model]"
          - "{mechanic} (is free|has time) [now], [so] give (him|her) [ticket] {ticket_number}"
          - "(set|change) the mechanic (on|for|of) [ticket] {ticket_number} to {mechanic}"
          - "make {mechanic} responsible for (repair|ticket) {ticket_number}"
          - "(can|could) {mechanic} take [over] ticket {ticket_number} please"
          - "(assign|give) {mechanic} [ticket] {ticket_number}"
          - "(assign|reassign) ticket {ticket_number} [to (someone|a mechanic)]"
          - "assign (a|the|this) (ticket|repair) to {mechanic}"
    near_misses:
      - "who is assigned to ticket 4821"
      - "don't give ticket 1204 to Felix"
      - "unassign ticket 5530"
      - "is Marta working tomorrow"
      - "if Jonas is sick, give ticket 2210 to Theo"
      - "Amira did a great job on ticket 3077"
      - "put Theo on the Saturday shift"
  add_ticket_note:
    data:
      - sentences:
          - "[please] add a note to (ticket|repair) [number] {ticket_number}(:|,| saying| that) {remark:note}"
          - "note (on|for) [ticket] {ticket_number}[:] {remark:note}"
          - "(write|put|add) {remark:note} (on|in the notes of|as a note on) ticket {ticket_number}"
          - "(can|could) you (note|mention|record) on [ticket] {ticket_number} that {remark:note}"
          - "[ticket] {ticket_number} (note|comment)[:] {remark:note}"
          - "(leave|make|attach) (a|an internal) (note|comment) on (ticket|job) {ticket_number} (saying|that says) {remark:note}"
          - "{remark:note}, (add|put|note) that (on|in) ticket {ticket_number}"
          - "(I'd like|I want|I need) to add a (comment|remark) to repair {ticket_number}: {remark:note}"
          - "(on|for) ticket {ticket_number}, (jot down|write down|note) [that] {remark:note}"
          - "(before I forget|so the others know|for the record), (note|log) on {ticket_number}: {remark:note}"
          - "(annotate|update) ticket #{ticket_number} with the note {remark:note}"
          - "(append|add) to [the notes (of|for)] ticket {ticket_number}: {remark:note}"
          - "comment on {ticket_number} {remark:note}"
          - "(add|leave|write) a note (on|for) ticket {ticket_number}"
          - "add a ticket note[: {remark:note}]"
    near_misses:
      - "read me the notes on ticket 4821"
      - "delete the last note from ticket 2290"
      - "don't add a note to ticket 1733"
      - "can customers see the ticket notes"
      - "who wrote the note on ticket 6012"
      - "text the customer that the bike is ready"
      - "the notes on ticket 3408 were really helpful"
  delete_repair_ticket:
    data:
      - sentences:
          - "[please] (delete|remove|erase) [repair] ticket [number] {ticket_number}"
          - "(can|could|would) you (delete|remove) (ticket|repair|job) {ticket_number} [for me]"
          - "get rid of [repair] ticket {ticket_number}[, it was only a test]"
          - "ticket {ticket_number} (is a duplicate|was a mistake|was entered twice), [so] (delete|remove) it"
          - "(permanently|completely) (delete|remove) [ticket] {ticket_number}"
          - "(I'd like|I want|I need) to (delete|erase) ticket #{ticket_number}"
          - "[ticket] {ticket_number} delete"
          - "(wipe|purge|delete) ticket {ticket_number} (and|with) [all] its notes"
          - "(trash|bin|scrap|discard) (ticket|repair ticket) {ticket_number} [please]"
          - "take ticket {ticket_number} out of the system [for good]"
          - "(ticket|repair) {ticket_number} (can|should|needs to) be (deleted|removed)"
          - "(I opened it by accident|we don't need it anymore|wrong customer), delete [ticket] {ticket_number}"
          - "(delete|remove) (a|the|that) repair ticket"
    near_misses:
      - "don't delete ticket 4410"
      - "restore ticket 2875"
      - "who deleted ticket 1932"
      - "mark ticket 5120 as ready for pickup"
      - "delete ticket 3321 once the customer has paid"
      - "what happens when I delete a ticket"
      - "remove just the note on ticket 7004"
      - "print ticket 6650"
  retire_bike:
    data:
      - sentences:
          - "[please] retire bike [number] {bike_number}[, it {why:reason}]"
          - "(remove|delete|drop) bike {bike_number} from the [rental] fleet [because it {why:reason}]"
          - "bike {bike_number} {why:reason}, [so] (retire it|take it out of the fleet|write it off|remove it)"
          - "(can|could) you (retire|decommission) (bike|number) {bike_number}[, reason {reason}]"
          - "take [bike] {bike_number} (out of the fleet|off the fleet list) [(for good|permanently)][, it {why:reason}]"
          - "retire {bike_number} [{reason}]"
          - "write off bike #{bike_number}[, {reason}]"
          - "(I'd like|I need|we have) to (retire|scrap) bike {bike_number} [since it {why:reason}]"
          - "(number|bike) {bike_number} (is leaving|should leave) the fleet [for good][, it {why:reason}]"
          - "permanently (remove|deregister) bike {bike_number}[, reason: {reason}]"
          - "[it's] time to retire [bike] {bike_number}[, it {why:reason}]"
          - "(retire|decommission) a bike [that {why:reason}]"
      - sentences:
          - "(somebody|someone) stole bike {bike_number}, (take it off the fleet|remove it|retire it)"
          - "(mark|log|retire) bike {bike_number} as stolen"
        slots: {"reason": "stolen"}
      - sentences:
          - "(we|I) sold bike {bike_number}, (remove it from|take it out of) the fleet"
        slots: {"reason": "sold"}
      - sentences:
          - "(retire|write off) bike {bike_number} (after the|because of the|due to the) (accident|crash|collision)"
        slots: {"reason": "accident"}
      - sentences:
          - "(retire|scrap) bike {bike_number} (due to|because of) (wear and tear|old age)"
        slots: {"reason": "worn out"}
    near_misses:
      - "don't retire bike 45, we can still fix it"
      - "how many bikes were stolen this year"
      - "add a new cargo bike to the fleet"
      - "put bike 77 back in the fleet"
      - "retire bike 210 if the frame turns out to be cracked"
      - "why was bike 16 retired"
      - "Jonas is retiring next spring"
      - "call the police about the stolen bike"
  schedule_maintenance:
    data:
      - sentences:
          - "[please] (schedule|plan|set up) (maintenance|a service) for [all] [the] {kinds:bike_kind} [on] {start_date} [with {mechanic}]"
          - "(schedule|set up) {repeat} maintenance for [the] {kinds:bike_kind} (starting|from|beginning) {start_date}[, {mechanic} in charge]"
          - "service [all] the {kinds:bike_kind} {repeat} (starting|from) {start_date}[, (just|only) {checks}]"
          - "(can|could) you (schedule|book|arrange) a {checks} check (for|on) [all] {kinds:bike_kind} {start_date}"
          - "have {mechanic} (check|inspect) the {checks} and {checks} on [all] the {kinds:bike_kind} {repeat}, starting {start_date}"
          - "{bike_kind} maintenance {start_date} [{repeat}] [{checks}] [{mechanic}]"
          - "(I'd like|I want) [all] the {kinds:bike_kind} serviced [on] {start_date}[, then {repeat}] [by {mechanic}]"
          - "the {kinds:bike_kind} need their {checks} [and {checks}] checked, (schedule|plan) it for {start_date}"
          - "(plan|book) an inspection of {checks}, {checks} and {checks} for the {bike_kind} fleet (on|for) {start_date} [with {mechanic}]"
          - "starting {start_date}, (check|inspect) [the] {checks} on every {kind:bike_kind} {repeat}"
          - "(the season starts soon|winter is coming|we've had complaints), [so] (schedule|book) a tune-up for [all] {kinds:bike_kind} {start_date}"
          - "put a (standard|routine|one-off) service for the {kinds:bike_kind} (on|in) the calendar for {start_date}[, {mechanic} does it]"
          - "{mechanic} should service (all|our|the) {kinds:bike_kind} {start_date}[, {checks} and {checks}][, repeat {repeat}]"
          - "(recurring|routine) (service|maintenance) for {kinds:bike_kind}: {checks}, {checks}, {repeat}, first one {start_date}"
          - "schedule a service for the {kinds:bike_kind} {start_date}, all checks except {checks}"
          - "(schedule|plan|set up) [{repeat}] maintenance for the {kinds:bike_kind}"
          - "(schedule|plan) [fleet] maintenance [for {start_date}]"
    near_misses:
      - "when is the next maintenance for the e-bikes"
      - "cancel the weekly service for the tandems"
      - "don't schedule any maintenance for the road bikes this week"
      - "how often should a chain be oiled"
      - "the city bikes were serviced last Monday"
      - "move the cargo bike service to Thursday"
      - "service the mountain bikes whenever it rains"
      - "schedule a team meeting for Friday"
  set_discount:
    data:
      - sentences:
          - "(put|set|apply) a {percent}(%| percent) discount on [all] [the] {kinds:bike_kind} [(until|through) {valid_until}]"
          - "{percent}(%| percent) off [all] {kinds:bike_kind} [(until|till|through) {valid_until}]"
          - "[please] discount [the] {kinds:bike_kind} by {percent} percent [until {valid_until}]"
          - "(can|could) you (take|knock) {percent}% off {bike_kind} rentals [until {valid_until}]"
          - "make [the] {kinds:bike_kind} {percent} percent (cheaper|off) [(through|till) {valid_until}]"
          - "{bike_kind} (discount|promo|sale) {percent}[%] [(until|ends) {valid_until}]"
          - "(I'd like|I want) to (offer|give) {percent} percent off [on] {kinds:bike_kind}[, valid until {valid_until}]"
          - "(reduce|lower|cut|drop) the [rental] price (of|for) {kinds:bike_kind} by {percent}% [until {valid_until}]"
          - "(nobody is renting|we have too many of) the {kinds:bike_kind}, [so] (give them|put on) a {percent} percent discount"
          - "until {valid_until}, {kinds:bike_kind} (are|should be) {percent}% off"
          - "[let's] (run|start) a {percent}% (promotion|sale|special) on {kinds:bike_kind}[, (last day|ending) {valid_until}]"
          - "set the {kind:bike_kind} discount to {percent} [percent][, business is slow]"
          - "(put a discount on|discount) the {kinds:bike_kind} [until {valid_until}]"
          - "(set|add|start) a {percent} percent discount"
      - sentences:
          - "(make|rent out) [the] {kinds:bike_kind} half price [until {valid_until}]"
        slots: {"percent": 50}
    near_misses:
      - "is there a discount on e-bikes right now"
      - "remove the discount on tandems"
      - "raise the price of cargo bikes by 10 percent"
      - "don't discount the road bikes"
      - "take 20 percent off city bikes if it rains"
      - "starting next month, give 15% off mountain bikes"
      - "put a 10 percent discount on locks and helmets"
      - "the shop across the street has 30% off"
  transfer_bike:
    data:
      - sentences:
          - "[please] (move|transfer|relocate) bike [number] {bike_number} to {place:to_branch}"
          - "(send|take|bring|shift) (bike|number) {bike_number} [over] to {place:to_branch}"
          - "(can|could|would) you (move|transfer) {bike_number} [over] to {place:to_branch}"
          - "[bike] {bike_number} to {to_branch}"
          - "bike {bike_number} (goes|should go|needs to go|has to move) to {place:to_branch}"
          - "{to_branch} (is short on bikes|is running low|needs another bike), [so] send [them] [bike] {bike_number}"
          - "(I'd like|I want|I need) bike {bike_number} (moved|transferred|sent) to {place:to_branch}"
          - "(reassign|assign|allocate) bike #{bike_number} to the {to_branch} (branch|shop|location)"
          - "(change|switch|set) the branch (of|for) bike {bike_number} to {to_branch}"
          - "(let's|we should) (station|put) bike {bike_number} at {place:to_branch}[, they need it more]"
          - "transfer to {to_branch}[:] bike {bike_number}"
          - "{to_branch} (gets|should get) bike {bike_number}"
          - "(move|transfer) bike {bike_number} [to another branch]"
          - "(move|transfer|send) a bike to {place:to_branch}"
    near_misses:
      - "which branch is bike 64 at"
      - "don't move bike 102 to Riverside"
      - "how do I get to the Old Town branch"
      - "move bike 31 to University once it's repaired"
      - "who moved bike 250 to Central Station"
      - "transfer Felix to the Riverside shop"
      - "transfer 200 euros to the supplier"
      - "send some spare locks to Old Town"
  check_availability:
    data:
      - sentences:
          - "how many {kinds:bike_kind} are (free|available|left) [at {place:branch}] [{date}]"
          - "(do we have|have we got|are there) any {kinds:bike_kind} (free|available|left) [{date}] [at {place:branch}]"
          - "(check|show|show me) [the] availability [(of|for) {kinds:bike_kind}] [at {place:branch}] [for {date}]"
          - "is (a|there a) {kind:bike_kind} (free|available) [at {place:branch}] [on {date}]"
          - "what's (available|free|left to rent) [at {place:branch}] [{date}]"
          - "[{bike_kind}] availability [{branch}] [{date}]"
          - "(free|available) {kinds:bike_kind} [{branch}] [{date}]"
          - "(can|could) you (check|see|tell me) (if|whether) we have {kinds:bike_kind} [at {place:branch}] for {date}"
          - "(I'd like|I need|I want) to know how many bikes are (free|available) [at {place:branch}] [{date}]"
          - "(a customer is asking|someone's on the phone|a group just walked in), any {kinds:bike_kind} (free|left) [{date}]"
          - "does {place:branch} [still] have [any] {kinds:bike_kind} [for {date}]"
          - "for {date}, how many {kinds:bike_kind} can we [still] rent out [at {place:branch}]"
          - "are the {kinds:bike_kind} (all|fully) booked [{date}] [at {place:branch}]"
          - "(list|count|look up|show) the (free|available|unbooked) bikes [at {place:branch}] [for {date}]"
          - "how many bikes (do we have|have we got) (free|left) [at {place:branch}] [{date}]"
    near_misses:
      - "is Amira available on Friday"
      - "what time does Riverside open"
      - "do we have brake pads in stock"
      - "let me know as soon as a tandem is free"
      - "we ran out of e-bikes last weekend"
      - "no need to check availability"
      - "is parking free at Central Station"
      - "how heavy is a cargo bike"
  list_repair_tickets:
    data:
      - sentences:
          - "(list|show|show me|pull up) [all] [the] [repair] tickets [(for|of|assigned to) {mechanic}]"
          - "(which|what) (repairs|tickets|jobs) [of {mechanic}] are {state:status}"
          - "(show|list|display) {mechanic}'s (tickets|repairs|jobs) [that are {state:status}]"
          - "what (does {mechanic} have|is on {mechanic}'s list) [in the workshop]"
          - "(can|could) (I see|you show me|you list) the (repairs|tickets) [that are] {state:status} [for {mechanic}]"
          - "[repair] tickets [{mechanic}] [{status}]"
          - "(I'd like|I need|give me) (a list|an overview) of [the] (repairs|workshop tickets) [with status {status}]"
          - "(is anything|are any repairs|are there any tickets) {state:status} [for {mechanic}]"
          - "(I'm planning the day|before we close|for the handover), (show|list) (everything|all repairs) {state:status}"
          - "what (repairs|tickets) (do we have|are there) [for {mechanic}]"
          - "filter [the] tickets by {mechanic} [and {status}]"
      - sentences:
          - "(show|list|show me) [only] [the] (urgent|rush|high priority) (tickets|repairs|jobs) [for {mechanic}] [that are {state:status}]"
          - "(any|are there any|does {mechanic} have any) urgent (repairs|tickets) [{state:status}]"
          - "{mechanic}'s tickets, (urgent only|just the urgent ones)"
          - "urgent (tickets|repairs) [{status}] [{mechanic}]"
          - "(what's|which repairs are) urgent [in the workshop]"
        slots: {"urgent_only": true}
      - sentences:
          - "(show|list) all (tickets|repairs) [for {mechanic}], (not just the urgent ones|urgent or not)"
        slots: {"urgent_only": false}
      - sentences:
          - "what is {mechanic} working on [right now]"
        slots: {"status": "in progress"}
    near_misses:
      - "set ticket 2048 to waiting for parts"
      - "what does queued mean"
      - "we have far too many urgent repairs"
      - "don't show me the tickets now"
      - "call everyone whose bike is ready for pickup"
      - "list the mechanics' phone numbers"
      - "how long does a repair usually take"
      - "notify me when an urgent ticket comes in"
  get_revenue_report:
    data:
      - sentences:
          - "(show|show me|get|pull up) [the] revenue [report] for {period} [at {place:branch}]"
          - "how much did we (make|earn|take in) [(from|on) {category}] {period} [at {place:branch}]"
          - "(revenue|turnover|takings) from {from} (to|until|through) {to} [for {place:branch}][, {category} only]"
          - "what (was|is) (the|our) [{business:category}] (revenue|turnover|income) between {from} and {to} [at {place:branch}]"
          - "(can|could) you (run|generate|give me) a (revenue|sales) report for {period}[, (just|only) {category}]"
          - "(I'd like|I need|I want) [to see] the {business:category} (revenue|earnings|figures) for {period} [from {place:branch}]"
          - "[{branch}] [{category}] revenue {period}"
          - "how much [money] did {place:branch} (bring in|make) [with {category}] from {from} to {to}"
          - "(the accountant is asking|for the meeting|I'm doing the books), (get|show) me the (revenue|takings) for {period}"
          - "what did {category} (bring in|earn) {period} [at {place:branch}]"
          - "(revenue|income) report (starting|from) {from} for {length} [for {place:branch}]"
          - "for {period}, (add up|total|sum up) (the|our) [{business:category}] (sales|income) [at {place:branch}]"
          - "how were (sales|the takings) [at {place:branch}] {period}"
          - "(sales|revenue) (numbers|report) {from} to {to} [{branch}] [{category}]"
          - "(show|open|run) the [{business:category}] revenue report [for {place:branch}]"
    near_misses:
      - "what were our expenses last month"
      - "revenue was great last summer"
      - "email the revenue report to the accountant"
      - "predict next year's revenue"
      - "don't run the revenue report yet"
      - "how much does Jonas earn"
      - "how can we make more money on repairs"
      - "report the broken door at Old Town to the landlord"
