language: en
lists:
  guest:
    values: [Anna Schmidt, James Whitfield, Sofia Rossi, Kenji Tanaka, Fatima Al-Sayed, "Liam O'Connor", Chloe Dubois, Mr Patel, Mrs Henderson, Dr Okafor, Ms Lindqvist, Nguyen, Becker, Carlos Mendoza, Olga Petrova, Pieter van Dijk, Wei Zhang, Hannah Goldberg, Mehmet Yilmaz, Jean-Luc Moreau, Grace Mwangi, Thompson, Ingrid Haugen, Rajesh Iyer, Emily Carter, Tomasz Nowak, Isabel de la Cruz, Min-jun Park, Fitzgerald, Lukas Müller, Sarah Jane Collins, Nikos Papadopoulos, Amara Diallo, Robert McAllister, Eva Horvath, Silva]
  booking_state:
    values:
      - {in: "(confirmed|firm|definite)", out: confirmed}
      - {in: "(tentative|provisional|unconfirmed|pencilled-in)", out: tentative}
      - {in: "(cancelled|canceled)", out: cancelled}
      - {in: "(no-show|no show)", out: no_show}
  room_state:
    values:
      - {in: "(clean|cleaned)", out: clean}
      - {in: "(dirty|uncleaned|not cleaned yet)", out: dirty}
      - {in: "(inspected|signed off)", out: inspected}
      - {in: "(out of order|out of service|OOO)", out: out_of_order}
  occupancy:
    values:
      - {in: "(occupied|taken)", out: true}
      - {in: "(vacant|empty|free|unoccupied)", out: false}
  storey:
    values:
      - {in: ground, out: 0}
      - {in: "(first|1st)", out: 1}
      - {in: "(second|2nd)", out: 2}
      - {in: "(third|3rd)", out: 3}
      - {in: "(fourth|4th|top)", out: 4}
  room_kinds:
    values:
      - {in: "(singles|single rooms)", out: single}
      - {in: "(doubles|double rooms)", out: double}
      - {in: "(twins|twin rooms)", out: twin}
      - {in: family rooms, out: family}
      - {in: suites, out: suite}
  outlet:
    values:
      - {in: "(accommodation|lodging)", out: accommodation}
      - {in: "(restaurant|dining)", out: restaurant}
      - {in: "(bar|hotel bar)", out: bar}
      - {in: "(minibar|mini bar|mini-bar)", out: minibar}
      - {in: "(spa|wellness)", out: spa}
      - {in: "(parking|car park|garage)", out: parking}
      - {in: "(laundry|dry cleaning)", out: laundry}
  meal:
    values:
      - {in: "(with breakfast|breakfast included|including breakfast|bed and breakfast|plus breakfast)", out: true}
      - {in: "(without breakfast|no breakfast|room only|breakfast not included)", out: false}
  booking_note:
    values: [late arrival, needs a cot, quiet room please, allergic to feathers, travelling with a dog, honeymoon couple, VIP, wheelchair access needed, prefers a high floor, vegan, invoice goes to the company, arriving after midnight, wants a parking space, early check-in requested, regular guest, away from the lift, birthday cake on arrival, airport pickup needed, gluten-free diet, extra pillows, part of the wedding party, pays on arrival, speaks only Italian, garden view if possible, bringing two bikes, deposit already paid]
  fee:
    values:
      - {in: "(waive the fee|waive the cancellation fee|no fee|free of charge|without a fee|no penalty|don't charge them|skip the fee)", out: true}
      - {in: "(charge the fee|with the cancellation fee|the fee applies|keep the fee|don't waive the fee|charge the usual penalty)", out: false}
  payment:
    values:
      - {in: "(in cash|with cash|cash)", out: cash}
      - {in: "(by card|by credit card|with a debit card|by Visa|with Mastercard|with Amex)", out: card}
      - {in: "(by bank transfer|by transfer|by wire|via wire transfer)", out: bank_transfer}
  receipt:
    values:
      - {in: "(email the receipt|email them the receipt|send the receipt by email|receipt by email|email the bill)", out: true}
      - {in: "(no email|no email receipt|don't email the receipt|skip the receipt email|paper receipt only)", out: false}
  charge_note:
    values: [two beers, bottle of Riesling, club sandwich, dinner for two, late checkout, extra bed, hot stone massage, three shirts ironed, lost key card, pet fee, airport transfer, broken glass, peanuts and cola, room service, champagne, overnight valet, bathrobe, facial treatment, city tax, smoking fine, bike rental, gin and tonic, birthday cake, EV charging, suit pressing, afternoon tea, sauna pass, travel adapter]
  chore:
    values:
      - {in: "(towels|fresh towels|new towels|a towel change)", out: towels}
      - {in: "(linens|fresh sheets|new bedding|a linen change)", out: linens}
      - {in: "(vacuuming|hoovering|a vacuum)", out: vacuum}
      - {in: "(a bathroom clean|bathroom cleaning)", out: bathroom}
      - {in: "(window cleaning|a window clean)", out: windows}
      - {in: "(turndown|turndown service|a turn-down)", out: turndown}
  problem:
    values: [leaking tap, broken shower head, blocked toilet, TV not working, air conditioning rattles, no hot water, flickering light, cracked mirror, door lock jammed, "window won't close", radiator stays cold, loose towel rail, smoke detector beeping, clogged sink, torn curtain, "safe won't open", minibar not cooling, dead power socket, wobbly desk chair, mould on the ceiling, hair dryer broken, wifi keeps dropping, squeaky bed frame, no dial tone on the phone, thermostat display dead, balcony door sticks, burnt-out bulb, water stain on the wall]
  public_problem:
    values: [lift stuck between floors, lobby door not closing, garage barrier jammed, sauna heater broken, kitchen dishwasher leaking, loose carpet on the stairs, ice machine out of order, pool pump making noise, reception printer jammed, corridor lights out, coffee machine in the bar broken, roof gutter overflowing, treadmill belt slipping, laundry dryer not heating, cracked tile on the terrace, exit sign not lit, boiler pressure low, conference room projector dead, loose handrail at the entrance, walk-in fridge too warm]
  urgency:
    values:
      - {in: "(low priority|no rush|not urgent)", out: low}
      - {in: "(normal priority|standard priority|medium priority)", out: normal}
      - {in: "(high priority|it's important)", out: high}
      - {in: "(urgent|it's urgent|it's an emergency|asap)", out: urgent}
intents:
  list_reservations:
    data:
      - sentences:
          - "(show|list|display|pull up) [all] [the] (reservations|bookings)"
          - "(show me|list|get me) [the] (reservations|bookings|arrivals) [for] {period}"
          - "(who is|who's) (arriving|coming|due in|checking in) {period}"
          - "(arrivals|bookings|reservations) {period}"
          - "{booking_state:status} (reservations|bookings) [{period}] [please]"
          - "(do we have|are there|have we got) any {booking_state:status} (bookings|reservations) [for {period}]"
          - "(find|look up|search for|bring up) the (reservation|booking) (for|of|under) {guest:guest_name}"
          - "(does|did) {guest:guest_name} have a (booking|reservation) [with us] [for {period}]"
          - "(is there|do we have) anything (booked|reserved) under [the name] {guest:guest_name}"
          - "when (is {guest:guest_name} arriving|does {guest:guest_name} arrive)"
          - "(I'd like|I want|I need) to see [the] [{status}] (reservations|bookings) from {from_date} (to|until|through) {to_date}"
          - "(which|what) [{booking_state:status}] (bookings|reservations) (arrive|do we have) between {from_date} and {to_date}"
          - "(list|show) [{status}] (arrivals|reservations) (from {from_date} onwards|starting {from_date})"
          - "(give me|show) [all] [{status}] (bookings|arrivals) (up to|until|through) {to_date}"
          - "(can|could) you (list|show me) the {booking_state:status} (bookings|reservations) (for|under) {guest:guest_name} [arriving {period}]"
          - "{guest:guest_name} is (on the phone|at the desk), (find|pull up) their (booking|reservation)"
          - "(list|show) the arrivals from {from_date} for {length}[, I'm planning the rota]"
          - "{guest:guest_name} (bookings|reservations)[, status {status}][, {from_date} to {to_date}]"
          - "for {period}, how many [{status}] (reservations|bookings) (do we have|are there)"
      - sentences:
          - "(who|which guests) (didn't show up|never turned up|failed to arrive) [{period}]"
          - "[show|list] [the] no-shows [{period}]"
        slots: {"status": "no_show"}
      - sentences:
          - "(show me the|any|list the) cancellations [for {period}]"
        slots: {"status": "cancelled"}
      - sentences:
          - "which (bookings|reservations) (aren't confirmed yet|still need confirming) [for {period}]"
        slots: {"status": "tentative"}
    near_misses:
      - "export the reservations to Excel"
      - "bookings have been slow lately"
      - "email the arrivals list to the manager"
      - "mark reservation 5120 as confirmed"
      - "what does tentative mean on a booking"
      - "don't show me the cancelled bookings again"
      - "let me know whenever a new reservation comes in"
      - "which bookings came through Expedia"
  list_rooms:
    data:
      - sentences:
          - "(show|open|pull up|display) the (housekeeping|room) board"
          - "(room status|housekeeping board|room overview|all rooms) [for floor {floor}]"
          - "(which|what) rooms are [still] {room_state:status} [on floor {floor}]"
          - "(list|show me|give me) [all] [the] {status} rooms [on the {storey:floor} floor]"
          - "(show|list) [the] {occupancy:occupied} rooms [on floor {floor}]"
          - "(are there|do we have|have we got) any {occupancy:occupied} {room_kinds:room_types} [on the {storey:floor} floor]"
          - "{status} {room_types} rooms[, floor {floor}]"
          - "(what's|what is) the (state|status) of the (rooms|{room_kinds:room_types}) on the {storey:floor} floor"
          - "(I need|I'd like|I want) to see the [{status}] {room_types} and {room_types} rooms"
          - "(can|could) you (list|show) the {room_kinds:room_types} that are {occupancy:occupied} and {room_state:status}"
          - "(show|list) all [{occupancy:occupied}] rooms except [the] {room_kinds:room_types}"
          - "on floor {floor}, which (rooms|{room_kinds:room_types}) are {occupancy:occupied}"
          - "(I have a walk-in|a guest is waiting), (show me|find me) {occupancy:occupied} {status} [{room_types}] rooms"
          - "how many (rooms|{room_kinds:room_types}) are {room_state:status} [right now]"
          - "{occupancy:occupied} rooms [{storey:floor} floor] [please]"
          - "(bring up|show) [the] {room_kinds:room_types}, {room_kinds:room_types} and {room_kinds:room_types} [on level {floor}]"
          - "let me see the {occupancy:occupied} {room_kinds:room_types} (and|or) {room_kinds:room_types} [on floor {floor}][, I'm assigning rooms]"
      - sentences:
          - "(which|what) rooms [on floor {floor}] (still need cleaning|need to be cleaned|haven't been cleaned)"
          - "what's left to clean [on the {storey:floor} floor]"
        slots: {"status": "dirty"}
      - sentences:
          - "which (rooms|{room_kinds:room_types}) have (guests|someone) in them [on floor {floor}]"
        slots: {"occupied": true}
      - sentences:
          - "which (rooms|{room_kinds:room_types}) (have nobody in them|are not occupied)"
        slots: {"occupied": false}
    near_misses:
      - "mark room 204 as clean"
      - "put 310 out of order"
      - "the rooms on the second floor look great"
      - "how big are the suites"
      - "what's the difference between clean and inspected"
      - "print the housekeeping board"
      - "tell me as soon as a double becomes vacant"
      - "don't give out any rooms on the third floor"
  get_revenue_report:
    data:
      - sentences:
          - "(show|get|pull up|run) the revenue [report] for {period}"
          - "(revenue|takings|turnover|sales) {period}"
          - "how much [money] did we (make|earn|take|bring in) {period}"
          - "(what was|what's) (our|the) [total] (revenue|income|turnover) from {from_date} (to|until|through) {to_date}"
          - "{outlet:departments} (revenue|sales|takings) [for] {period}"
          - "how much did the {outlet:departments} (make|bring in|earn) {period}"
          - "(I need|I'd like|I want) the {departments} and {departments} (revenue|figures|numbers) for {period}"
          - "(can|could) you (run|show me) a revenue report between {from_date} and {to_date} [for {departments}]"
          - "(revenue|earnings) for {period}, (all departments|everything) (except|but) {departments}"
          - "for {period}, (give me|show) the (takings|revenue) (of|from) {departments}, {departments} and {departments}"
          - "(the owner is asking|accounting needs it|I have a meeting), (get me|pull) the [{departments}] revenue for {period}"
          - "revenue report {from_date} to {to_date} [{departments} only]"
          - "(show|give me) [the] [{departments}] revenue (from|starting) {from_date} for {length}"
          - "how did (we|the hotel|the {outlet:departments}) do financially {period}"
          - "(let me see|open) the (revenue report|sales figures) [for {departments}]"
          - "what did we (take|earn) (on|from) {outlet:departments} and {outlet:departments} {period}"
          - "(total|add up) the [{departments}] (income|sales) for {period}[, it's for the budget]"
          - "{period} revenue [report] [please]"
    near_misses:
      - "revenue was disappointing last month"
      - "forecast next year's revenue"
      - "send the revenue report to the accountant"
      - "how much did we spend on wages last week"
      - "how can we increase spa revenue"
      - "don't share the revenue figures with anyone"
      - "set the bar's sales target to 5000 euros"
      - "does the revenue report include VAT"
  create_reservation:
    data:
      - sentences:
          - "(book|reserve) a [{room_type}] room for {guest:guest_name} from {arrival_date} (to|until|till) {departure_date} [{meal:breakfast}]"
          - "(make|create|add) a [new] (reservation|booking) for {guest:guest_name}, arriving {arrival_date} [and] (leaving|departing) {departure_date}[, {adults} adults]"
          - "new (booking|reservation) {guest:guest_name} {arrival_date} to {departure_date} [{room_type}] [{adults} adults] [{meal:breakfast}]"
          - "{guest:guest_name} (wants|would like|needs) a {room_type} [room] from {arrival_date} for {length}[, {meal:breakfast}]"
          - "(can|could) you book {guest:guest_name} [in] for {period} [in a {room_type} room] [at {nightly_rate} euros a night]"
          - "put {guest:guest_name} down for a {room_type} [room], {arrival_date} to {departure_date}[, note: {booking_note:note}]"
          - "(I'd like|I need|I want) to (book|reserve) a {room_type} room for {adults} (adults|people) under [the name] {guest:guest_name} [from {arrival_date} to {departure_date}]"
          - "from {arrival_date} to {departure_date}, (book|reserve) a {room_type} for {guest:guest_name} at {nightly_rate} [euros] per night"
          - "(book|reserve) {guest:guest_name} a stay of {length} (from|starting) {arrival_date}[, {adults} guests][, {meal:breakfast}]"
          - "{guest:guest_name} just (called|emailed), book them a [{room_type}] room {arrival_date} (to|through) {departure_date} [and note {booking_note:note}]"
          - "(enter|set up) a booking under {guest:guest_name}: {room_type}, {adults} adults, {arrival_date} to {departure_date}, {meal:breakfast}, rate {nightly_rate}[, note {booking_note:note}]"
          - "(make|start|take) a [new] (reservation|booking) [for {guest:guest_name}]"
          - "(book|reserve) a {room_type} [room] for {period} [{meal:breakfast}]"
          - "reserve a room for {guest:guest_name} arriving {arrival_date} [with the note {booking_note:note}]"
          - "we have {guest:guest_name} coming {arrival_date} for {length}, please (book a room|make the reservation) [at a special rate of {nightly_rate} euros]"
          - "book a stay for {guest:guest_name}, check-in {arrival_date}, check-out {departure_date}[, party of {adults}][, €{nightly_rate} a night]"
          - "please reserve a {room_type} {meal:breakfast} for {guest:guest_name} for {period} [and tell the front desk: {booking_note:note}]"
          - "{room_type} for {guest:guest_name}, in {arrival_date}, out {departure_date}[, {nightly_rate} a night][, {meal:breakfast}]"
      - sentences:
          - "book a [{room_type}] room for {guest:guest_name} and (his wife|her husband|their partner) from {arrival_date} to {departure_date} [{meal:breakfast}]"
        slots: {"adults": 2}
      - sentences:
          - "reserve a [{room_type}] room for {guest:guest_name}, (one adult|travelling alone), {arrival_date} for {length}"
        slots: {"adults": 1}
    near_misses:
      - "book a table for four in the restaurant tonight"
      - "move reservation 5120 to next Friday"
      - "extend Mr Patel's stay by two nights"
      - "don't book anything for Becker yet"
      - "how much is a double with breakfast"
      - "book a taxi to the airport for Mrs Henderson"
      - "reserve the suite for Sofia Rossi only if her deposit arrives"
      - "add breakfast to booking 4877"
      - "she said the booking process was really easy"
  cancel_reservation:
    data:
      - sentences:
          - "cancel (reservation|booking) [number] {reservation_number}"
          - "(cancel|void|scrap) (reservation|booking) {reservation_number}, {fee:waive_fee}"
          - "(can|could|would) you [please] cancel (booking|reservation) {reservation_number}[, {fee:waive_fee}]"
          - "(I need|I'd like|I want) to cancel (reservation|booking) [no.] {reservation_number}"
          - "(the guest isn't coming|their flight was cancelled|they changed their plans), cancel [booking] {reservation_number}[, {fee:waive_fee}]"
          - "(reservation|booking) {reservation_number} (needs to be|should be|has to be) cancelled[, {fee:waive_fee}]"
          - "cancellation [for] [booking] {reservation_number}[, {fee:waive_fee}]"
          - "(call off|drop|cancel) booking {reservation_number} and (release|free up) the room"
          - "the guest (on|with) (booking|reservation) {reservation_number} (wants|called) to cancel[, {fee:waive_fee}]"
          - "cancel (a|the|this) (reservation|booking)[, {fee:waive_fee}]"
          - "(res|booking) #{reservation_number} cancel [please]"
          - "please cancel {reservation_number}, (it's a duplicate|the trip is off|they're ill)"
      - sentences:
          - "waive the [cancellation] fee and cancel (reservation|booking) {reservation_number}"
          - "cancel [booking] {reservation_number} (for free|at no charge|without charging them)[, it was our mistake]"
        slots: {"waive_fee": true}
      - sentences:
          - "cancel (reservation|booking) {reservation_number} (and|but) (charge|apply) the [cancellation] fee"
          - "(too late for a free cancellation|they missed the deadline), cancel {reservation_number} with the fee"
        slots: {"waive_fee": false}
    near_misses:
      - "don't cancel reservation 5120"
      - "what's our cancellation policy"
      - "cancel booking 4988 if they haven't arrived by ten"
      - "reinstate reservation 5033"
      - "how much is the cancellation fee for 5210"
      - "why was booking 4750 cancelled"
      - "cancel my dentist appointment"
      - "the guest on 5301 might cancel, they're not sure yet"
  check_in_guest:
    data:
      - sentences:
          - "check in {guest:guest_name} (to|in|into) [room] {room} [with {key_cards} (key cards|keys)]"
          - "check {guest:guest_name} (into|in to) [room] {room}[, {key_cards} (cards|keys)]"
          - "{guest:guest_name} (is here|has arrived|just arrived), (put them in|give them|check them into) [room] {room}"
          - "(check-in|checkin) {guest:guest_name} [room] {room} [{key_cards} keys]"
          - "(can|could) you check in {guest:guest_name}[, room {room}] [please]"
          - "room {room}, check in {guest:guest_name} [and (issue|make) {key_cards} key cards]"
          - "(I'd like|I need|I want) to check {guest:guest_name} in [to room {room}]"
          - "(register|sign in) {guest:guest_name} (in|for) room {room} [and give them {key_cards} keycards]"
          - "{guest:guest_name} is checking in (to|into) {room} [and (needs|wants) {key_cards} keys]"
          - "(issue|make|encode) {key_cards} key cards and check {guest:guest_name} into [room] {room}"
          - "(do|start) the check-in for {guest:guest_name} [in room {room}][, they're waiting at the desk]"
          - "check (the guest|them) in to [room] {room} [with {key_cards} cards]"
          - "let's get {guest:guest_name} checked in, room [number] {room}"
          - "mark {guest:guest_name} as (arrived|checked in) in [room] {room}[, {key_cards} key cards]"
          - "check in a guest"
      - sentences:
          - "check {guest:guest_name} into [room] {room}, (just one key|a single key card|one card is enough)"
        slots: {"key_cards": 1}
      - sentences:
          - "check in {guest:guest_name} to [room] {room} with a (pair|couple) of (keys|key cards)"
        slots: {"key_cards": 2}
    near_misses:
      - "what time does check-in start"
      - "don't check Mr Patel in yet"
      - "move Anna Schmidt from 204 to 310"
      - "deactivate the lost key card for 118"
      - "check in Becker to 305 once the room has been inspected"
      - "order more blank key cards"
      - "the check-in queue was really long today"
      - "check in for my flight"
  check_out_guest:
    data:
      - sentences:
          - "check out [room] {room}"
          - "check [room] {room} out[, paying {payment:payment_method}][, {receipt:email_receipt}]"
          - "[room] {room} is (checking out|leaving) [now][, they're paying {payment:payment_method}]"
          - "(checkout|check-out) {room} [{payment_method}] [{receipt:email_receipt}]"
          - "(can|could) you check out the (guest|guests|couple) in [room] {room}[, {receipt:email_receipt}]"
          - "(settle|close) the bill for [room] {room} [{payment:payment_method}] and check them out"
          - "(I need|I'd like|I want) to check out room {room}[, payment {payment:payment_method}]"
          - "the guest in {room} (wants|is ready) to check out [and pay {payment:payment_method}]"
          - "(their taxi is here|they're in a hurry), check out [room] {room}[, {payment_method}]"
          - "(do|process|finish) the (checkout|departure) for [room] {room}[, {payment_method}][, {receipt:email_receipt}]"
          - "{room} (pays|is paying) {payment:payment_method}, check them out[, {receipt:email_receipt}]"
          - "close out room {room}[, they're heading home]"
          - "check (the guest|them) out[, paying {payment:payment_method}]"
          - "please sign the guest out of [room] {room} and settle up [{payment:payment_method}]"
      - sentences:
          - "check out [room] {room} [{payment:payment_method}] and (email|e-mail) [them] the (receipt|invoice)"
          - "[room] {room} is checking out and (wants|would like) the receipt (emailed|by email)"
        slots: {"email_receipt": true}
      - sentences:
          - "check out [room] {room} [{payment:payment_method}] (without emailing the receipt|but don't email anything)"
        slots: {"email_receipt": false}
    near_misses:
      - "what time is checkout"
      - "don't check out 204, they're still packing"
      - "check out room 312 tomorrow at eleven"
      - "give 118 a late checkout"
      - "show me the bill for room 207"
      - "has 305 checked out yet"
      - "check out our new website"
      - "check out 410 if their transfer has come through"
      - "resend the receipt to yesterday's guest"
  post_charge:
    data:
      - sentences:
          - "(charge|post|add) {amount} [euros] to room {room} [for {charge_note:note}]"
          - "(charge|bill) [room] {room} {amount} euros [for {outlet:department}]"
          - "(put|add) {amount} euros [from the {outlet:department}] on the bill (for|of) [room] {room}"
          - "{department} {amount} [euros] room {room}[, {charge_note:note}]"
          - "room {room}, {outlet:department}, €{amount}[, note: {charge_note:note}]"
          - "(can|could) you (post|add) a {outlet:department} charge of {amount} [euros] to [room] {room}"
          - "(I need|I'd like|I want) to (charge|bill) {amount} euros to {room} [under {department}] [with the note {charge_note:note}]"
          - "the guest in {room} (spent|ran up) {amount} euros (at|in) the {outlet:department}, (put it on their bill|charge it to the room)"
          - "(add|post) {charge_note:note} to (room {room}|the bill for {room}), {amount} euros[, {department}]"
          - "[room] {room} owes {amount} [euros] for {charge_note:note}, (add it to the bill|post it)"
          - "(post|add|enter) a [{department}] charge (to|for|on) room {room}"
          - "(charge|post) {amount} euros [for {department}]"
          - "new charge: {amount} euros, room {room}[, department {department}][, description {charge_note:note}]"
          - "(stick|put) €{amount} on {room}'s (tab|folio|account) [for {charge_note:note}]"
          - "for room {room}, (book|ring up|record) {amount} euros (under|as) {outlet:department} [and label it {charge_note:note}]"
          - "please add a {amount} euro {outlet:department} charge to [room] {room}[, it was missed earlier]"
          - "{amount} euros (to|on) room {room} for {charge_note:note} [please]"
    near_misses:
      - "don't charge 204 for the minibar"
      - "how much do we charge for parking"
      - "move the bar charge from 210 to 212"
      - "what charges are on room 305"
      - "charge 118 fifty euros if they smoke in the room again"
      - "raise the laundry price to 12 euros"
      - "the guest in 402 thinks the spa is overpriced"
      - "split the bill for 207 in two"
      - "where can the guest charge her phone"
  issue_refund:
    data:
      - sentences:
          - "refund {amount} [euros] to room {room}"
          - "(refund|reimburse) [room] {room} {amount} euros"
          - "(give|pay) the guest in [room] {room} {amount} euros back"
          - "(issue|process|make) a refund of {amount} [euros] (for|to) [room] {room}"
          - "(can|could) you (refund|pay back) €{amount} to [the guest in] {room}"
          - "room {room} refund {amount} [euros]"
          - "(we overcharged them|they were billed twice|the heating didn't work), refund [room] {room} {amount} euros"
          - "(I need|I'd like|I want) to (refund|reimburse) [the guest in] room {room}"
          - "[room] {room} (gets|should get|is owed) {amount} euros back"
          - "(return|send back) {amount} euros to [room] {room} [(because of the noise|as an apology|for the cold shower)]"
          - "put {amount} euros back on the card (of|for) [the guest in] room {room}"
          - "(refund|pay back) {amount} euros [please]"
          - "{amount} euro refund for [room] {room}"
          - "for room {room}, please (do|put through) a {amount} euro refund [to the original payment method]"
          - "(issue|start) a refund [for room {room}]"
    near_misses:
      - "don't refund room 204"
      - "what's our refund policy"
      - "how long does a refund take to arrive"
      - "refund 310 forty euros if they complain again"
      - "has 118 received their refund"
      - "give room 207 a 20 euro voucher"
      - "refund 50 euros to room 305 next Monday"
      - "we gave too many refunds last month"
  schedule_housekeeping:
    data:
      - sentences:
          - "(clean|make up|service) room {room} [{start}]"
          - "(schedule|book|arrange) (housekeeping|a cleaning|a clean) for [room] {room} [{start}] [with {assignee}]"
          - "(send|get) {assignee} to clean [room] {room} [{start}] [for {duration}]"
          - "[room] {room} (needs|wants|is asking for) {chore:services} [and {chore:services}] [{start}]"
          - "(can|could) {assignee} do {chore:services} in [room] {room} [{start}]"
          - "housekeeping {room} [{services}] [{start}] [{assignee}]"
          - "(have|get) room {room} cleaned {recurrence} [by {assignee}] [starting {start}]"
          - "(set up|schedule) {chore:services} for [room] {room} {recurrence}[, allow {duration}]"
          - "(I'd like|I want|we need) {chore:services}, {chore:services} and {chore:services} in [room] {room} [{start}]"
          - "{start}, (have|let) {assignee} clean [room] {room}[, it should take {duration}]"
          - "(block|plan|allow) {duration} for cleaning [room] {room} [{start}][, assign it to {assignee}]"
          - "(the guest spilled coffee|there's a VIP coming|it's a mess in there), send housekeeping to [room] {room} [{start}]"
          - "(clean|housekeeping for) room {room}, (everything|all services) (except|but) {services}"
          - "assign {assignee} to [room] {room} for {services} and {services} {recurrence} [starting {start}] [for {duration}]"
          - "(schedule|book) (a cleaning|housekeeping|a housekeeping visit) [{start}] [with {assignee}]"
          - "{recurrence}, {assignee} should (clean|do) room {room}[, {duration} each time]"
          - "could someone (tidy|clean|freshen up) [room] {room} [{start}][, the guests are out]"
      - sentences:
          - "(change|replace|swap) the towels in [room] {room} [{start}|{recurrence}]"
        slots: {"services": ["towels"]}
      - sentences:
          - "[have {assignee}] change the (sheets|bedding|linens) in [room] {room} [{start}|{recurrence}]"
        slots: {"services": ["linens"]}
      - sentences:
          - "[ask {assignee} to] (vacuum|hoover) room {room} [{start}]"
        slots: {"services": ["vacuum"]}
      - sentences:
          - "(clean|scrub) the bathroom in [room] {room} [{start}]"
        slots: {"services": ["bathroom"]}
      - sentences:
          - "(wash|clean) the windows in [room] {room} [{start}|{recurrence}]"
        slots: {"services": ["windows"]}
      - sentences:
          - "turn down the (bed|beds) in [room] {room} [{start}|{recurrence}]"
        slots: {"services": ["turndown"]}
    near_misses:
      - "don't clean 204 today"
      - "cancel the cleaning for room 310"
      - "who cleaned 118 yesterday"
      - "order more towels from the supplier"
      - "Maria did a great job on room 207"
      - "clean 305 as soon as the guests go out"
      - "give Aylin the day off on Friday"
      - "how long does a standard clean take"
  create_maintenance_ticket:
    data:
      - sentences:
          - "(report|log) {problem:title} in [room] {room}[, {urgency:priority}]"
          - "(create|open|raise|file) a [maintenance] ticket (for|about) {problem:title} [in room {room}] [and assign it to {assignee}]"
          - "maintenance [room] {room}: {problem:title}[, {priority}]"
          - "{problem:title} in [room] {room}, (please report it|tell maintenance|get it fixed) [by {due_date}]"
          - "(can|could) {assignee} (fix|look at|repair) this [by {due_date}]: {problem:title} [in room {room}]"
          - "(new|add a) {priority} [priority] ticket: {public_problem:title}[, due {due_date}]"
          - "(I'd like|I need|I want) to report a (problem|fault|defect) in [room] {room}: {problem:title}"
          - "the guest in {room} (reports|says) {problem:title}, (open|make) a ticket [for {assignee}][, {urgency:priority}]"
          - "(tell|notify) maintenance: {public_problem:title}[, {urgency:priority}]"
          - "ticket for {assignee}: {problem:title}, room {room}[, priority {priority}][, due {due_date}]"
          - "(put in|submit) a (repair request|work order) for {public_problem:title} [with {priority} priority] [to be done by {due_date}]"
          - "room {room} needs a repair, {problem:title}[, give it to {assignee}]"
          - "(open|create) a [{priority} priority] (maintenance|repair) ticket [for room {room}]"
          - "{public_problem:title}, (have|ask for) {assignee} (on it|for the repair) [by {due_date}]"
          - "{urgency:priority}: {problem:title} in [room] {room}"
          - "by {due_date} we need this (fixed|repaired): {public_problem:title}[, assign {assignee}]"
          - "(send|get) (maintenance|a technician|{assignee}) to [room] {room} to fix {problem:title}"
          - "(report|log) {public_problem:title} [before someone complains]"
          - "something is broken in [room] {room}, (log it|open a ticket)"
    near_misses:
      - "close the ticket for the leaking tap"
      - "show me all open maintenance tickets"
      - "the shower in 204 works fine again"
      - "don't open a ticket for the TV, it was just unplugged"
      - "has Tobias fixed the lift yet"
      - "reassign ticket 42 to Jonas"
      - "report the radiator only if it's still cold tonight"
      - "get two concert tickets for the guest in 310"
  set_wake_up_call:
    data:
      - sentences:
          - "(set|schedule|book|arrange) a (wake-up|wake up) call for [room] {room} [for] {at}"
          - "wake [up] room {room} {at}"
          - "wake the (guest|guests|couple) in [room] {room} [up] {at}"
          - "[room] {room} (wants|would like|asked for|needs) a (wake-up|wakeup|morning) call {at}"
          - "(wake-up|wakeup|wake up call) {room} {at}"
          - "(can|could) you (ring|call|phone) [room] {room} {at} to wake them [up]"
          - "{at}, (wake-up call|alarm call) (for|to) [room] {room}"
          - "(they have an early flight|they've got a train to catch), wake [room] {room} {at}"
          - "(I need|I'd like|I want) to (set up|add) a wake-up call for room {room}"
          - "(set|put in) a wake-up call [for] {at}"
          - "the guest in {room} (has to|needs to|wants to) be woken [up] {at}"
          - "give [room] {room} (a wake-up call|an alarm call) {at}[, they have a meeting]"
          - "(put|note) room {room} down for a wake-up [call] {at}"
          - "make sure [room] {room} gets a wake-up call {at} [please]"
          - "new wake-up call"
    near_misses:
      - "cancel the wake-up call for 204"
      - "don't wake room 310"
      - "wake 118 every morning at seven"
      - "did 207 answer their wake-up call"
      - "which rooms have wake-up calls tomorrow"
      - "put me through to room 305"
      - "the guest in 402 was woken by the bin lorry"
      - "wake 215 at six only if their flight is on time"
  set_room_temperature:
    data:
      - sentences:
          - "set [room] {room} to {celsius} degrees [Celsius]"
          - "(set|change|adjust) the (temperature|thermostat|heating|AC) in [room] {room} to {celsius} [degrees]"
          - "make it {celsius} degrees in [room] {room}"
          - "(thermostat|temp|temperature) room {room} {celsius} [degrees]"
          - "room {room} (to|at) {celsius}°C [please]"
          - "(can|could) you (put|set) the (heating|air conditioning) in {room} (on|at|to) {celsius} [degrees]"
          - "the guest in {room} (wants|would like|prefers) (it|the room) at {celsius} degrees"
          - "(heat|warm|cool) [room] {room} to {celsius} degrees"
          - "turn the (thermostat|temperature) in [room] {room} (up|down) to {celsius}"
          - "(I'd like|I want|we need) {celsius} degrees in [room] {room}[, there's a baby in there]"
          - "(they're uncomfortable|the guests are on their way), (bring|get) [room] {room} to {celsius} degrees"
          - "in room {room}, (raise|lower) the temperature to {celsius} [degrees]"
          - "set the (thermostat|temperature) to {celsius} [degrees]"
          - "set the (thermostat|temperature) (in|for) room {room}"
          - "[room] {room} should be [at] {celsius} (degrees|Celsius)"
    near_misses:
      - "what's the temperature in room 204"
      - "it's 25 degrees outside"
      - "don't touch the thermostat in 310"
      - "set 118 to 21 degrees at six tonight"
      - "set the pool to 28 degrees"
      - "turn off the air conditioning in 207"
      - "set 305 to 18 degrees whenever it's vacant"
      - "the guest in 402 says 22 degrees is perfect"
  adjust_room_temperature:
    data:
      - sentences:
          - "(raise|increase) the (temperature|thermostat) in [room] {room} by {change} [degrees]"
          - "(lower|reduce|decrease|drop) the (temperature|thermostat) in [room] {room} by {change} [degrees]"
          - "make [room] {room} {change} degrees warmer"
          - "make [room] {room} {change} degrees (cooler|colder)"
          - "turn up the (heat|heating) in [room] {room} [by {change} degrees]"
          - "turn down the (heat|heating) in [room] {room} [by {change} degrees]"
          - "room {room} up {change} degrees"
          - "room {room} down {change} degrees"
          - "(can|could) you warm [room] {room} up by {change} [degrees]"
          - "(can|could) you cool [room] {room} down by {change} [degrees]"
          - "the guest in {room} is (cold|freezing), (raise it|turn it up|bump it up) [by] {change} degrees"
          - "(it's too hot|it's stuffy) in {room}, (lower it|turn it down) [by] {change} degrees"
          - "[room] {room} (wants|would like) it {change} degrees warmer"
          - "(I'd like|I want) it {change} degrees cooler in [room] {room}[, they can't sleep]"
          - "{change} degrees warmer [in room {room}] [please]"
          - "{change} degrees cooler [in room {room}] [please]"
          - "make [it in] room {room} [a bit] (warmer|cooler)"
      - sentences:
          - "(nudge|turn) the thermostat in [room] {room} up [by] a degree"
        slots: {"change": 1}
      - sentences:
          - "(nudge|turn) the thermostat in [room] {room} down [by] a degree"
        slots: {"change": -1}
      - sentences:
          - "make [room] {room} half a degree warmer"
        slots: {"change": 0.5}
      - sentences:
          - "make [room] {room} half a degree cooler"
        slots: {"change": -0.5}
    near_misses:
      - "don't make 204 any warmer"
      - "it's five degrees colder than yesterday"
      - "turn 310 up two degrees if they call again"
      - "lower the temperature in 118 by three degrees at midnight"
      - "who turned up the heating in 207"
      - "turn down the music in the bar"
      - "raise the rate for room 305 by 10 euros"
      - "make the sauna five degrees hotter"
  undo:
    data:
      - sentences:
          - "undo"
          - "undo (that|it|this) [please]"
          - "(undo|revert|reverse) (the|my) (last|previous) (action|command|change|step)"
          - "(take|roll) that back"
          - "(oops|whoops|sorry), (undo|revert) [that]"
          - "(can|could) you (undo|reverse) (that|what I just did)"
          - "(I'd like|I want|I need) to undo (that|the last thing|my last entry)"
          - "(that was a mistake|wrong room|I didn't mean that), (undo it|take it back)"
          - "(put|change) it back [the way it was]"
          - "go back (one step|to how it was before)"
          - "scratch that"
          - "(revert|undo) that, I (typed the wrong number|picked the wrong guest)"
          - "roll back the last (change|command)"
          - "(ctrl z|undo last)"
    near_misses:
      - "don't undo that"
      - "redo that"
      - "how does undo work"
      - "what was my last action"
      - "undo everything I did yesterday"
      - "which actions can't be undone"
      - "undo it if the manager objects"
      - "I'll be back in five minutes"
