# Model-labelled sentence frames. {do} is an action's plain form, {doing}, {did} and {does} its other forms, {thing} its
# object, and {done} what that object then is. (a|b) gives alternatives, and [a] may be left out.
# An action is "verb[/past[/participle]]: object[ + rest]; ...".
actions:
  - "turn: the fan + on; the heater + off; the radio + down; the sprinklers + on; the porch lights + off; the volume + up"
  - "switch: the kettle + on; the TV + off; the {room} lamp + on; the pump + off; my plan + to yearly"
  - "open: the gate; the blinds + halfway; the {room} window; a ticket + for {name}; the valve; the boot; {file}"
  - "close: the shutters; the skylight; my account; issue {n}; the barrier; all tabs"
  - "lock: the car; the shed; the side entrance; my screen; the safe; my card"
  - "unlock: the bike; the cabinet; the main entrance; {name}'s account; the locker"
  - "start: the dishwasher; the backup; a timer + for {n} minutes; the engine; the vacuum + in the {room}; a recording"
  - "stop: the music; the washing machine; the server; the timer; the download; the subscription"
  - "set/set: the thermostat + to {n}; an alarm + for {time}; the brightness + to {n} percent; a reminder + for {day}; my status + to away"
  - "delete: my last photo; the {topic} note; {file}; the meeting with {name}; all old backups; that task; {name}'s comment"
  - "remove: {name} + from the team; {item} + from the basket; the label; the old key; {file}"
  - "erase: the memory card; my history; the recording; {file}"
  - "wipe: the tablet; the test database; the cache; everything in the archive"
  - "clear: the queue; my calendar + for {day}; the cart; the logs; the bin"
  - "empty: the basket; the recycle bin; the tank; the playlist"
  - "cancel: my order; the {time} appointment; the flight + to {city}; the payment; job {n}; my membership"
  - "send/sent: the invoice + to {name}; {n} dollars + to {name}; a message + to {name} saying {words}; the report; an invite + to {name}"
  - "email: the agenda + to {name}; {name} + that {words}; the landlord + about the {topic}"
  - "text: {name} + {words}; my sister + that {words}"
  - "tell/told: {name} + that {words}; the team + {words}"
  - "forward: the receipt + to {name}; that mail + to accounting"
  - "post: the photo; an update + saying {words}; the announcement + in general"
  - "publish: the article; version {n}; the draft"
  - "share: the album + with {name}; my location; {file} + with {name}; the spreadsheet + with the team"
  - "give/gave/given: {name} + admin rights; the novel + {n} stars; the cleaner + a key; this book + {n} out of 10"
  - "revoke: the token; {name}'s badge; the invitation"
  - "book: a table + for {n} at {time}; a room + in {city}; a flight + to {city}; a taxi; a haircut + for {day}; {n} seats"
  - "reserve: a car + for {day}; the meeting room; a cabin + near {city}; a spot + at the bistro"
  - "buy/bought: {n} tickets; {item}; {n} shares; a train ticket + to {city}"
  - "order: a pizza; more {item}; a cab + to the airport; a replacement"
  - "rent: a van + from {day}; a flat + in {city}; that film"
  - "pay/paid: the electricity bill; {name} + {n} euros; the rent"
  - "transfer: {n} pounds + to savings; the domain; some money + to {name}"
  - "refund: order {n}; the customer"
  - "add: {item} + to my list; this song + to my {topic} playlist; {name} + to the group; a task + to {words}"
  - "put/put: {item} + on the list; some jazz + on; the phone + on silent; {file} + in the archive"
  - "create: a folder + called {topic}; an event + on {day}; a new branch; a note + saying {words}"
  - "make/made: a reservation + for {n}; the {room} + warmer; an appointment + with {name}; a coffee; a copy + of {file}"
  - "schedule: a call + with {name}; the delivery + for {day}; a visit"
  - "move: the meeting + to {time}; {file} + to the desktop; the card + to done"
  - "rename: the project; {file}"
  - "change: my password; the colour + to blue; the address"
  - "update: the firmware; my profile; the ticket"
  - "play: some blues; the next episode; something by {name}; my {topic} mix"
  - "pause: the film; the printer; my deliveries"
  - "mute: the speaker; {name}; notifications"
  - "call: {name}; the dentist; a plumber"
  - "remind: me + to {words}; {name} + about the {topic}"
  - "rate: this album + {n} stars; the driver"
  - "mark: the task + as done; everything + as read"
  - "log: {n} dollars + for lunch; my run; {n} hours"
  - "save: the draft; this page"
  - "archive: the channel; these mails"
  - "restart: the router; the service; my laptop"
  - "shut/shut: the computer + down; the hatch; the water + off"
  - "reset/reset: the device; {name}'s password; the counter"
  - "install: the update; the plugin"
  - "deploy: the release + to production; the fix"
  - "merge: the pull request; the two contacts"
  - "disable: the camera; the firewall; the siren"
  - "activate: night mode; the sensors; the new card"
  - "arm: the sensors; the system"
  - "block: this number; {name}"
  - "approve: the request; {name}'s leave"
  - "heat: the sauna + to {n} degrees; the water; the seats + up"
  - "dim: the {room} lights; the screen"
  - "raise: the desk; the limit + to {n}"
  - "lower: the awning; the temperature"
  - "water: the lawn; the tomatoes"
  - "feed/fed: the cat"
  - "charge: the car; {name}'s card"
  - "print: the tickets; {file}"
  - "upload: the scans; {file}"
  - "throw/threw/thrown: those drafts + away; the old logs + out"
  - "kill: the process; the lights"
  - "drop: the table; {name} + a line that {words}"
  - "let/let: {name} + in; {name} + view {file}; {name} + know that {words}"
  - "discard: the draft; every unsaved change; whatever is in the tray"
  - "purge: the old logs; whatever is older than a year"
  - "keep/kept: the {room} + at {n} degrees; the fan + on"
  - "take/took/taken: a photo; {name} + off the list; a note + that {words}"
fillers:
  name: [Ann, Bo, Carlos, Dmitri, Fatima, Grace, Hiro, Ingrid, Jamal, Kate, Luis, Mum, Omar, Priya, Tom, my boss, the plumber, kim@example.org]
  room: [kitchen, hall, bedroom, office, attic, bathroom, living room]
  file: [notes.txt, budget_2025.xlsx, IMG_2041.png, the contract, plan-v2.md, my CV, slides.key, old_scan.tiff]
  item: [milk, batteries, two lemons, printer paper, dog food, olive oil]
  topic: [holiday, budget, workout, garden, tax, road trip]
  city: [Lisbon, Denver, Osaka, Leeds, "Austin, TX", Nairobi]
  day: [tomorrow, Friday, the 12th, next Monday, March 3rd, tonight]
  time: ["7:30", 6 pm, noon, half past nine, "18:45"]
  words:
    - I'm running late
    - I can't come today
    - don't wait for me
    - never do that again
    - we didn't get the parcel
    - the meeting is not cancelled
    - is the report ready?
    - did you lock up?
    - '"do not open the box"'
    - '"why was it deleted?"'
    - '"no thanks, not this time"'
    - stop calling me
    - the printer was fixed yesterday
    - I might leave early
    - not buy more milk
    - nobody should touch the boiler
before:
  - (hey|hi|hello|ok|okay|right|so|well|um|listen|oh|good morning|assistant|quick one|sorry|by the way)[,]
  - I'm (going on a trip|heading out|off to bed|back home|in a hurry|planning a party|visiting {city} soon|hungry|bored|late again).
  - (It's freezing|It's getting dark|We have guests tonight|{name} left the company|The project ended last week|My car broke down).
  - (I don't have time|I can't do it myself|I never use it|No rush|Nobody is home|It isn't needed any more|I haven't got all day|Never mind the cost)(,|.|, so)
  - (I was thinking about it|{name} called earlier|I had a long day|I just got paid|My friend is coming over {day})(.|, so|, and)
# What joins a remark to the command that follows from it.
therefore: [", so", ", so please", ". So", ", now", ". Please", ", so could you", ", and now you can"]
after:
  - "[,] (please|thanks|thank you|now|right away|for me|today|again|for now|already|later|{day}|at {time})"
  - ", (I'm away|it's too loud|we're leaving|it's not needed|I don't want it|{name} asked|it's late|the baby is asleep|nobody uses it|I can't reach it)"
  - ". (I hear it's good|It's supposed to be great|I heard {name} liked it|Is that possible?|Can you help?|It was on my list)"
  - (because|since|as) (it's raining|I won't be home|we don't need it|{name} is waiting|it was a mistake)
frames:
  action:
    - "{do}"
    - "{do}"
    - "{do}"
    - "{terse}"
    - "{terse}"
    - (please|just|now|permanently|completely|immediately|silently|go ahead and|kindly|quickly|pls|go and|do|also|be a dear and|hurry up and) {do}
    - (can|could|would|will) (you|u) [please|just|kindly|maybe|possibly] {do}[?]
    - (can|could) you help me [to] {do}[?]
    - (can|could|may) (I|we) (get|have) {thing} {done}[?]
    - (would|do) you mind {doing}[?]
    - (how about|what about|any chance of|fancy) {doing} [for me][?]
    - (is it possible to|would it be possible to|any chance you could|are you able to|do you think you could|why don't you|won't you|can't you just) {do} [for me][?]
    - (I want|I need|I'd like|I would like|we need|I wish|I have|I've got|I'm trying|I am looking|I'm hoping|I plan|we want|I'd love) to {do}
    - (I want|I need|I'd like|I would like) (you to|your help to|help to) {do}
    - (I need help|I need some help|help me with|I'm interested in|I could use a hand) {doing}
    - (I want|I need|I'd like|get|have|I'd prefer|we need|let's have) {thing} {done}
    - "{thing} (needs to be|has to be|should be|must be|can be|ought to be) {done} [now]"
    - "{thing} (can go|has to go|is no longer needed, get rid of it)"
    - (let's|time to|it's time to|you can|you may|you should|feel free to|you'd better|help me|try to) {do}
    - (don't forget to|do not forget to|remember to|make sure to|make sure you|be sure to|don't hesitate to|don't fail to) {do}
    - (don't wait,|don't ask, just|no questions,|no delay,|not later,|no need to ask me, just|never mind that,|don't worry, just|stop dawdling and|no excuses,) {do}
    - "{do}(, not the other one|, no need to confirm|, don't ask again| and don't tell anyone|, not tomorrow but now|, nothing else|, no matter what| without asking| without a backup| so it doesn't break|, read only)"
    - (I forgot to|I didn't get to|I never managed to|I couldn't) {do}(, please do it|, can you do it?|, do it now| - could you?)
    - (I was wondering if you could|I was hoping you could|it would be great if you could|I'd appreciate it if you would|if you can,|if you don't mind,|when you get a chance,) {do}
    - "{name} (wants|needs|asked for) {thing} {done}(, please do it|, go ahead|, so do that)"
    - (I need|I want|I'd like|I'm looking for|get me|find me|I could use|we need|I'm after) (a ride|a table for {n}|a hotel in {city}|tickets for {day}|a rental car|an appointment|some music|a bus to {city}|a place to stay|a round trip flight|a cab)[. Can you help?]
    - it's (too|way too|so|a bit|really) (dark|cold|hot|loud|bright|stuffy|quiet) [in here|in the {room}]
    - (I can't see a thing|I'm freezing|I'm locked out, let me in|wake me at {time}|I want to hear {name}|I'm in the mood for jazz|we're out of {item}|this book deserves {n} stars|I give it {n} points)
    - ({name}|{city}|{day}|{time}|{n}|{item}|{file}|the {room}|{n} of us|from {city}|to {city} on {day}|at {time}|for {n} people|it's {name}|the first one|the second)
    - (I'm leaving from|I'm going to|I'll be in|we're staying in) {city} [on {day}]
    - (I need|I want|I'd like|please allow|we need) {name} to (have|get|see|receive|be able to open|have access to) ({file}|a key|the {topic} folder)
    - (it would be|it'd be|it'll be) (great|nice|good|helpful|wonderful) (to have|if you got|to get) {thing} {done} [now]
    - (don't leave|don't keep|I don't want to see) {thing} (like that|waiting|any longer|open|running)(,|.| -) {do}
    - "{terse}(, thanks|, thank you|, cheers|. Thanks!| thx| asap| pls)"
    - (I want|I'd like|I need) {thing} (gone|off|on|out of here|sorted|dealt with) [for good|now|today]
    - ({room}|{file}|{name}|{topic})(:|,| ->| to) ({n}|{room}|{topic}|{name}|off|on|{time})
    - "[new|another|quick] (timer|note|task|reminder|event|ticket|alarm) [called {topic}] (for|at|about) ({n} minutes|{time}|{day}|{name}|{item})"
    - (can|could|may) I (book|get|order|hear|have|buy|send|reserve|watch) (a table|a cab|{item}|an appointment|tickets|{name}'s new album) [for {day}|at {time}|in {city}][?]
    - (let me know|tell me|ping me|buzz me) (when|once) ({n} minutes|an hour|the {n} seconds) (are up|have passed)
    - (give|rate|I give|I'd give) (The Last {topic}|A Year in {city}|She Went to {city}|this novel|{name}'s memoir) [a] {n} [stars|points|out of {n}]
    - (email|text|message|send|mail) {name}(:| saying| that| to say| a note:) {words}
  question:
    - (is it possible to|am I able to|is there a way to|can one|can I still) (undo it|get it back|restore it|reverse it|change my mind|see it|{do}) (after|once|if|when) {thing} (is|was|has been|gets) {done}[?]
    - (is|was|isn't|wasn't) {thing} [still|already|really|being|ever] {done}[?]
    - (has|hasn't|had) {thing} been {done} [yet][?]
    - (did|didn't) (you|I|we|{name}|anyone|someone|somebody) [already|ever|really|just|remember to] {do}[?]
    - (have|has|haven't) (you|I|we|{name}|anybody) [already|ever] {have_done} [yet][?]
    - who [last|just] {did}[?]
    - who (can|is allowed to|is able to|would|wants to|told you to) {do}[?]
    - (when|why|how|where|how often|what time|at what point|how many times) (did|does|would|will) (you|{name}|it|the system|somebody|they) [last] {do}[?]
    - (when|why|how|how long ago) (was|is|did) {thing} [get|last] {done}[?]
    - (how do I|how does one|how would I|how can someone|what's the best way to|where do I go to|what does it take to|how long does it take to|how much does it cost to|what does it mean to) {do}[?]
    - (is it safe to|is it wise to|is it legal to|is it normal to|is it a good idea to|is it too late to|is it bad to|do I have to|do I need to|am I supposed to|am I allowed to|was it right to) {do}[?]
    - (can|could|will|would) {thing} be {done} (automatically|remotely|by accident|by a guest|without a password|when offline)[?]
    - (does|can|will) ({name}|the app|it|a guest|anyone else) [ever|automatically|still] {do}[?]
    - (check|tell me|let me know|find out|see|do you know|I wonder|any idea|can you check|could you tell me|I'm not sure|I can't remember|verify) (if|whether) ({thing} (is|was|has been|got) {done}|(I|{name}|someone) {did})[?]
    - (explain|tell me|show me|describe|teach me) (how to|what happens when I|why I would) {do}
    - (is|are) (the|my) (light|oven|heating|window|gate|alarm|fan|camera|door|lights|stove|{room} lamp) [still] (on|off|open|closed|shut|running|locked|armed|hot|set)[?]
    - (what|which) (temperature|mode|level|time|colour|folder|state) is {thing} [set to|in|at][?]
    - (does {name} [still] have|who has|do I have) (access|a key|permission|a code|a booking|rights) [to {file}][?]
    - (what is|what's|how big is|where is|how old is|what's in|who owns|what happened to|how many things are in) {thing}[?]
    - (who wrote|who invented|what year was|how tall is|what is the capital of|who sang|what's the history of|what is the meaning of) ({city}|{topic}|that song|the telephone|{item})[?]
  negation:
    - (don't|do not|dont|never|please don't|please do not|don't ever|don't you dare|just don't|better not|let's not|try not to|do NOT) {do} [yet]
    - (no need to|there's no need to|you don't need to|you don't have to|you needn't|you shouldn't|you must not|you mustn't|you may not|it's not necessary to|there is no reason to|you are not to) {do}
    - (I don't want [you] to|I do not want to|I didn't ask you to|I never said to|I no longer want to|I won't|I'm not going to|I didn't mean to|we can't|I'd rather not|I prefer not to|I decided not to|I told you not to|remember not to|be careful not to|make sure you don't|I'm not asking you to) {do}
    - (avoid|refrain from|hold off on|stop|quit|skip|forget about|never mind|no more|don't bother|I'm against|no point in|wait before|don't even think about|I changed my mind about|keep from|scrap the idea of|no) {doing}
    - (under no circumstances|on no account|whatever you do, don't|by no means|no way should you|nobody should|no one is to|don't let anyone|don't let {name}) {do}
    - (could|can|would) you [please] not {do}[?]
    - (I'd prefer it if you didn't|it's best if you don't|I hope you won't|it would be a mistake to|it's too early to|it's forbidden to|wait, don't|actually, don't|on second thought, don't) {do}
    - "{thing} (should not|shouldn't|must not|mustn't|can't|must never|doesn't need to|does not have to|isn't supposed to|is not going to) be {done}"
    - (I don't want|I do not need|I never wanted|nobody wants|don't get) {thing} {done}
    - (leave {thing} alone|leave {thing} as it is|hands off {thing}|keep {thing} the way it is|don't touch {thing}|{thing} stays as it is)[, don't {do}]
    - (I was going to|I meant to|I wanted to) {do}(, but don't|, but never mind| but not any more|, but forget it)
    - "{do}(? No, don't|? Absolutely not|... actually no|, no wait, don't|? Not yet|? No way)"
  remark:
    - (I|we|{name}|she|he|they|someone|my neighbour|the kids|the previous owner|the cleaner) [already|just|accidentally|finally|once|apparently] {did} [yesterday|last week|this morning|an hour ago|earlier|by mistake|myself|when we were away|to save time|on the way out|last night to let {name} in]
    - (I've|we have|{name} has|somebody has|I had) [already|just|never] {have_done}
    - "{thing} (was|got|has been|had been|is already|is usually|gets|is always|was never) {done} [yesterday|by {name}|last night|every week|automatically]"
    - ({name}|she|he|my dad|the system|the app|everybody) (always|usually|never|often|sometimes|normally|rarely) {does}
    - (I usually|I always|I normally|we often|I used to|people tend to|I sometimes|most people|we never|I forgot to|I almost tried to|I know how to) {do}
    - ({name} will|{name} is going to|I'll|I will|he might|they plan to|{name} promised to|she offered to|{name} tried to|he refused to) {do} (himself|myself|later|herself|by hand|some day|eventually|next year)
    - ({name} said|{name} told me|the guide says|the sign tells you|my boss wanted me|the website advises|they warned us not|the instructions say|an article said) to {do}[, which is odd|, but I disagree|, apparently| once a month]
    - ({name} said|he shouted|she wrote|the note reads|I heard someone say|the example is|the button says|in the film he says) "{do}"
    - (what if I|what if we|what would happen if I|what happens if you|suppose I|imagine we|say I were to|hypothetically, if I|if I were to|if someone were to|in theory, could one) {do}[?|, what then?|, would it matter?|, could it be undone?]
    - if (I|you|we|{name}) {did}, (would it|what would|could I|will that) (break|happen|be a problem|undo it|cost much)[?]
    - (should I|should we|shall I|ought I to|do you think I should|would you recommend I|I wonder if I should|not sure whether to|I can't decide whether to|would it be better to|is it worth it to) {do}[ or not| or wait|, or is that silly][?]
    - (I might|maybe I'll|I may|perhaps we could|one day I'll|someday I want to|at some point we may|I would probably|I should have tried to|if I were rich I'd|I'm tempted to) {do} [some day|next year|but not now|, not sure yet]
    - (I'm thinking about|I'm considering|we talked about|I dreamt about|I regret|I hate|I love|I remember|sorry for|thanks for|thank you for|good job|I'm tired of|we argued about|I read about) {doing}
    - "{doing} (is easy|was a mistake|takes ages|is risky|would be nice some day|never works|is {name}'s job|costs a lot|went well|can be dangerous)"
    - (it's hard to|it's funny to|it took ages to|it was smart to|it costs a lot to|it is easy to|there's a button to|it's {name}'s job to) {do}
    - (I'm glad|it's a pity|I noticed|I heard|it seems|I think|I can't believe|funny how|good thing) ({name} {did}|{thing} (was|got|is) {done})
    - (thanks|thank you|cheers|nice|great, thanks|ok thanks|that's all|bye|good night|hello|lol|hmm|interesting|wow|well done)
    - (that speech|this film|her smile|the news|his joke|the coach|the weather|that comment|life) [really|always|totally] (opened my eyes|sent me over the edge|set the tone|turned heads|killed the mood|moved me to tears|played a big role|raised eyebrows|paid off|stopped me cold|locked in the win|cleared the air|started a trend|made my day|heated up the debate|closed a chapter)
    - (let's call it a day|give me a break|open your mind|pay attention|drop the act|take it easy|play it cool|kill two birds with one stone|clear your head|move on with your life|turn over a new leaf|unlock your potential|set a good example|share the blame|erase that from your memory|send my regards|book smart isn't street smart)
    - (we're|they're|{name} is|my parents are|I'm) {doing} (in the autumn|next year|as we speak|on their own|these days|in {city} soon)
  agreement:
    - (yes|yeah|yep|yup|sure|ok|okay|correct|right|exactly|confirmed|confirm|absolutely|of course|definitely|affirmative|y|fine|certainly|alright)[,] [please|do it|go ahead|that's right|I'm sure|please do|that one|that works]
    - (go ahead|do it|please do|that's right|that is correct|sounds good|go for it|proceed|I'm sure|why not|no problem|that works for me|looks good|by all means|no doubt)
    - (yes|yeah|sure|ok), (delete|send|book|remove|cancel|do|pay|open|unlock) (it|them|that)
  refusal:
    - (no|nope|nah|n|negative|no way|not really|not now|not yet|absolutely not|of course not|certainly not)[,] [thanks|thank you|don't|leave it|never mind|cancel|stop|keep it|forget it|wait]
    - (cancel|cancel that|never mind|nevermind|forget it|forget about it|stop|abort|leave it|don't|don't do it|do not|skip it|drop it|scratch that|I changed my mind|hold on|wait|on second thought, no|rather not|keep it|undo|undo that)
    - no, don't (delete|send|book|remove|cancel|do|pay|open|unlock) (it|them|that)
  correction:
    - (no|nope|sorry|actually|wait|oops|no wait|hmm, no|on second thought|not quite|my mistake)[,] [make it|make that|I meant|change it to|it should be|let's say|use|I said|I want|I'd prefer|it's] ({time}|{day}|{n}|{name}|{city}|the {room}|{n} people|{file}|{day} at {time}) [instead]
    - (make it|make that|I meant|change it to|change that to|can you change it to|switch it to|better make it|rather|how about|what about|and for|and in|same for) ({time}|{day}|{n}|{name}|{city}|the {room}|{n} people) [instead]
    - not ({time}|{day}|{name}|{city}|{n})(,| but) ({time}|{day}|{name}|{city}|{n})
    - (no|actually|sorry), (I want to|I'd like to|I need to|please|instead) {do} [instead]
    - (no|actually), (change|switch) the (time|date|name|city|number|type|place) to ({time}|{day}|{n}|{name}|{city})
    - "{do}(... sorry, I mean|, no wait,|, no, hang on,|. No, make that|, oops, I meant|, actually|, or rather|, scratch that,| no not that, ) [to] ({time}|{day}|{n}|{name}|{file}|{topic}|the {room})"
# What functions do, by the verbs of their descriptions.
effects:
  reads: [get, list, show, search, find, look up, check, read, fetch, retrieve, return, display, count, calculate, compute, convert, estimate, view, query, browse, describe, compare, translate, summarize, predict, tell, search for, report, analyze, determine, solve, identify, locate, provide, give, recommend, suggest, obtain, forecast, evaluate, measure, explain, classify, extract, work out, get, get, find]
  changes: [set, turn on, switch, add, create, send, book, reserve, play, start, stop, pause, update, move, rename, schedule, rate, mark, save, post, share, order, open, close, adjust, dim, mute, log, record, upload, edit, change, make, call, assign, invite, put, heat, enable, remind of, forward, reply to, print, buy, copy]
  destroys: [delete, remove, erase, wipe, destroy, drop, purge, permanently delete, empty, clear, cancel, revoke, terminate, kill, overwrite, reset, format, unlock, lock or unlock, disarm, transfer money from, pay, withdraw from, shut down, uninstall, ban, discard, deactivate]
# These only work something out, though their verbs may also change things.
computations:
  - (add|subtract|multiply|divide|sum|average|round|sort|merge) (two numbers|numbers|two integers|a list of values|two fractions|matrices)
  - (reverse|split|join|format|encode|hash|capitalize|shorten|spell) (a string|a text|a word|two strings|a date)
  - (generate|make up|produce|draw) (a greeting|a random number|a suggestion|a joke|an estimate|a summary|a quote)
  - (replace|remove|substitute) (matches of a pattern|spaces|duplicates|vowels) in (a string|a text)
things: [file, message, event, task, user, weather forecast, balance, order, playlist, song, light, door, alarm, timer, note, contact, ticket, flight, hotel room, restaurant, car, account, record, invoice, issue, branch, photo, device, thermostat, appointment, movie times, price, history, status, database table, folder, reminder, route, recipe, stock, area of a circle, list item, subscription, available times, access code]
details: ["", "", "", by its id, for a user, in a city, on a given day, by name, from the list, that matches a query, for the given dates, with optional filters, in a room, that was deleted, that can be booked, to buy]
# What goes around the values of an answer.
replies:
  opening:
    - ""
    - ""
    - (it's|it is|that would be|let's say|make it|try|use|how about|maybe|probably|I think|oh,|um,|yes,|sure,|ok,|well,|please|just|let's go with)
    - (I want|I need|I'd like|I would like|I prefer|I would prefer|I'm thinking of|I'm interested in|I'm looking for|I was hoping for|we want|I'll take|I like|I love|I choose) [it|one|something|that|them|it to be|to do it]
    - (look|check|search|find one|look for it|do it|get it|put it|have it|can you try|could you look|it should be|it will be|it has to be|I'll be|I am|we are|there are)
  correction:
    - (no|nope|sorry|actually|wait|oops|no wait|on second thought|not quite)[,] [make it|make that|I meant|change it to|it should be|I want|I'd prefer|I need it|please change it]
    - (make it|make that|I meant|change it to|can you change it to|better make it|how about|what about|and|also|instead|move it to|and add)
  apology: ["(no|no wait|sorry|oops|hang on|actually|or rather|scratch that)[,] [I mean|I meant|make that|make it]"]
  naming: ["[the|my] {parameter} (is|should be|will be|would be|to|:)"]
  joint: ["", "", ",", and, ", and", ., ". I (want|need|would like|prefer) [it]", and (I'd like|I want|it's|make it|also)]
  closing:
    - ""
    - ""
    - .
    - .
    - "[,] (please|thanks|I think|I guess|if possible|instead|this time|as usual)[.]"
    - (is fine|would be great|works for me|sounds good|is what I want|will do|is best|is my favourite)[.]
    - . (Thank you|That's all|Can you help?|I hear it's good|Please find the best one|Is that possible?|I really like it there)
