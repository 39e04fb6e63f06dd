language: en
lists:
  shop:
    values: [Amazon, Deutsche Bahn, Lufthansa, Starbucks, IKEA, Staples, Apple, Uber, MediaMarkt, Adobe, Dell, Hotel Adler,
      Pret A Manger, Google Ads, Vistaprint, Shell, Sixt, JetBrains, "Luigi's Pizzeria", Office Depot, easyJet, DHL, Airbnb,
      Cafe Central, Logitech, Motel One, Namecheap, Best Buy, {in: the copy shop, out: copy shop},
      {in: the post office, out: post office}, {in: the corner bakery, out: corner bakery}]
  money:
    values:
      - {in: "(euros|euro|EUR)", out: EUR}
      - {in: "(dollars|US dollars|bucks|USD)", out: USD}
      - {in: "(pounds|quid|pounds sterling|GBP)", out: GBP}
      - {in: "(francs|Swiss francs|CHF)", out: CHF}
  purchase:
    values:
      - {in: "(a train ticket|a taxi|a flight|a hotel room|parking|a rental car)", out: travel}
      - {in: "(lunch|dinner|breakfast|coffee|food|a business meal)", out: meals}
      - {in: "(an app|a software license|a plugin)", out: software}
      - {in: "(a laptop|a monitor|a keyboard|a hard drive|a webcam)", out: hardware}
      - {in: "(office supplies|stationery|printer paper|pens)", out: office}
      - {in: "(ads|advertising|flyers|business cards)", out: marketing}
  paid_how:
    values:
      - {in: "(by|via) (wire|transfer|bank transfer|wire transfer|SEPA)", out: bank_transfer}
      - {in: "(by|via|through|with) PayPal", out: paypal}
      - {in: "(by|with) (card|credit card|debit card|Visa)", out: card}
      - {in: "(in|with) cash", out: cash}
intents:
  add_expense:
    data:
      - sentences:
          - "(add|log|record|enter) an expense of {amount} [{money:currency}] [at {shop:merchant}] [for {category}] [{date}]"
          - "I (spent|paid) {amount} [{money:currency}] at {shop:merchant} [{date}]"
          - "[I] spent {amount} {money:currency} on {purchase:category} [at {shop:merchant}] [{date}]"
          - "{shop:merchant} {amount} [{currency}] [{category}]"
          - "[new] expense[:] {amount} [{currency}], {category}[, {shop:merchant}][, {date}]"
          - "(can|could) you (put|book|file) {amount} [{money:currency}] [from {shop:merchant}] under {category}"
          - "{date} I (bought|paid for) {purchase:category}, {amount} {money:currency}, please (log|record) it"
          - "(got|here's|I found) a receipt from {shop:merchant} (for|over) {amount} [{money:currency}][, dated {date}]"
          - "I'd like to expense {amount} {money:currency} [for {purchase:category}]"
          - "{shop:merchant} charged me {amount} {money:currency} [{date}], (add it to my expenses|that goes under {category})"
          - "before I forget, (note|write down) a {amount} [{currency}] {category} expense [from {date}]"
          - "(add|record) (an|a new|a one-off) expense [from {shop:merchant}]"
      - sentences:
          - "(add|log|record) a billable [{category}] expense of {amount} [{money:currency}] [at {shop:merchant}] [{date}]"
          - "{amount} {money:currency} (at {shop:merchant}|for {purchase:category}) [{date}], (billable|rebillable|the client covers it)"
          - "I paid {amount} [{money:currency}] to {shop:merchant}, (pass it on|charge it back) to the client"
        slots: {"billable": true}
      - sentences:
          - "(add|log|record) a non-billable expense of {amount} [{money:currency}] [for {category}] [at {shop:merchant}]"
          - "spent {amount} {money:currency} at {shop:merchant} [{date}], (not billable|don't bill the client for it|can't pass that on)"
          - "expense {amount} [{money:currency}] for {purchase:category} as (non-billable|not billable)"
        slots: {"billable": false}
    near_misses:
      - "I spend far too much at Starbucks"
      - "don't log the 40 euros for lunch"
      - "change the amount of expense 12 to 80 euros"
      - "how much is 50 dollars in euros"
      - "are business meals tax deductible"
      - "add 90 euros for the hotel if the client agrees"
      - "order a new monitor from Amazon"
      - "attach a photo of the receipt to expense 31"
  remove_expense:
    data:
      - sentences:
          - "(delete|remove|erase) expense [number] {expense_id}"
          - "(can|could) you (delete|remove|drop) expense {expense_id} [for me]"
          - "get rid of expense {expense_id} [and its receipt]"
          - "expense {expense_id} (is a duplicate|was private|is wrong), (delete|remove) it"
          - "(delete|scrap) expense {expense_id}, (I entered it twice|it got refunded)"
          - "I (want|need|would like) expense {expense_id} (deleted|removed|gone)"
          - "take expense {expense_id} (off the books|out of the ledger)"
          - "expense {expense_id} delete"
          - "permanently (delete|wipe) expense #{expense_id}"
          - "please (strike|remove) (number|entry) {expense_id} from my expenses"
          - "(throw out|trash|bin) expense no. {expense_id}"
          - "I need to (delete|remove) an expense"
    near_misses:
      - "don't delete expense 14"
      - "who deleted expense 8"
      - "remove only the receipt from expense 22"
      - "delete expense 5 once the refund arrives"
      - "expense 17 looks a bit high"
      - "move expense 9 to the travel category"
      - "what happens when I delete an expense"
  list_expenses:
    data:
      - sentences:
          - "(show|list|display) [all] [my] expenses"
          - "(show me|list|pull up) (my|the) expenses (for|from) {period}"
          - "(how much|what) did I spend [on {categories}] {period}"
          - "{categories} expenses [{period}]"
          - "(list|show) {categories} and {categories} (expenses|costs|spending) [for {period}]"
          - "what are my [total] expenses (from {from} to {to}|between {from} and {to})"
          - "(expenses|spending) since {from}"
          - "(can I see|could you show) my [{categories}] expenses (up to|until|through) {to}"
          - "I'd like (an overview|a breakdown|the total) of my spending on {categories}, {categories} and {categories} [for {period}]"
          - "(show|list) all expenses (except|apart from|other than) {categories} [for {period}]"
          - "my accountant is asking, what did {categories} cost me {period}"
          - "(add up|total|sum up) my {categories} (costs|expenses) [from {from} (to|through) {to}]"
          - "where did my money go {period}"
          - "give me the expenses for {period}, I'm doing my taxes"
          - "how much have I spent [on {categories} and {categories}] (so far|since {from})"
    near_misses:
      - "export my expenses as a spreadsheet"
      - "my travel expenses were huge last month"
      - "set a budget of 300 euros for meals"
      - "email last month's expenses to my accountant"
      - "add a new category for training"
      - "how can I spend less on software"
      - "warn me when my expenses pass 2000 euros"
  add_recurring_expense:
    data:
      - sentences:
          - "(add|create|set up) a recurring expense [called|for] {name}, {amount} [euros] {rrule}"
          - "I pay {amount} euros for {name} {rrule}"
          - "{name} {amount} [euros] {rrule}"
          - "{name} costs [me] {amount} euros {rrule}, (set that up|add it|keep track of it)"
          - "(can|could) you (book|log|record) {amount} euros {rrule} for {name}"
          - "{rrule}, (log|record) {amount} euros (as|for) {name}"
          - "new (subscription|repeating expense|standing cost): {name}, {rrule}, {amount} [euros]"
          - "I'd like {name} (entered|booked) automatically {rrule} at {amount} euros"
          - "[I] just signed up for {name}, it's {amount} euros {rrule}"
          - "set up a repeating (payment|charge|expense) of {amount} euros {rrule} (named|called) {name}"
          - "(add|track) {name} {rrule} for {amount} euros so I don't have to enter it by hand"
          - "make {name} a recurring expense [of {amount} euros]"
          - "(add|set up) a recurring expense [of {amount} euros] [{rrule}]"
        lists:
          name:
            values: [office rent, Adobe Creative Cloud, Dropbox, web hosting, liability insurance, coworking desk, Figma,
              phone bill, internet, Slack, Zoom Pro, GitHub, domain renewal, cleaning service, parking space, Microsoft 365,
              Notion, tax advisor, car lease, cloud backup, electricity, LinkedIn Premium, storage unit, rail pass,
              {in: the rent, out: rent}, {in: my VPN, out: VPN}, {in: the printer lease, out: printer lease}]
    near_misses:
      - "cancel my Dropbox subscription"
      - "stop the recurring expense for the rent"
      - "the office rent keeps going up every year"
      - "don't set up Figma as a recurring expense"
      - "pause the hosting payments for two months"
      - "how do recurring expenses work"
      - "add Zoom at 15 euros a month if I keep it after the trial"
  create_invoice:
    data:
      - sentences:
          - "(create|make|draft|write) an invoice for {client} (for|over) {amount} euros [for {title}] [due {due_date}]"
          - "(bill|invoice|charge) {client} {amount} [euros] [for {title}][, due {due_date}]"
          - "new invoice[:] {client}, {amount} [euros][, {title}][, due {due_date}]"
          - "(can|could) you (prepare|draw up|raise) a {amount} euro invoice (for|to) {client} [titled {title}]"
          - "I need to (bill|invoice) {client} for {title}, {amount} euros [net]"
          - "{client} owes me {amount} euros for {title}, (write|make|draft) an invoice"
          - "{title} is (done|finished), so invoice {client} {amount} euros [payable by {due_date}]"
          - "I'd like a draft invoice of {amount} euros for {client} [with a due date of {due_date}]"
          - "invoice for {title}, {amount} euros, to {client}"
          - "put together a bill for {client}, {amount} net[, to be paid by {due_date}]"
          - "due {due_date}: invoice {client} for {amount} euros"
          - "(start|create|draft) (an|a new) invoice [for {client}]"
          - "(write|make) an invoice (over {amount} euros|for {title})"
        lists:
          title:
            values: [website redesign, logo design, consulting, SEO audit, app development, brand guidelines, copywriting,
              product photos, server maintenance, translation, UX workshop, landing page, data migration, video editing,
              monthly retainer, staff training, bug fixes, newsletter template, market research, phase two, pitch deck,
              social media campaign, {in: the prototype, out: prototype}, {in: the online shop, out: online shop},
              {in: the brochure, out: brochure}]
    near_misses:
      - "don't invoice Thomas yet"
      - "write a quote for Priya over 2000 euros"
      - "what has to be on an invoice"
      - "change the due date of invoice 104 to Friday"
      - "bill Lucia 800 euros once she approves the design"
      - "put my new logo on the invoice template"
      - "I hate writing invoices"
      - "add a new client called Mark Evans"
  send_invoice:
    data:
      - sentences:
          - "(send|email|mail) invoice [number] {invoice_number} [to the client] [{send_at}]"
          - "(can|could) you send (out|off) invoice {invoice_number} [{send_at}]"
          - "(schedule|queue) invoice {invoice_number} (for|to go out) {send_at}"
          - "invoice {invoice_number} (is ready|looks good), send it [now|{send_at}]"
          - "{send_at}, (send|email) invoice #{invoice_number}"
          - "I (want|need) invoice {invoice_number} (sent|emailed) (right away|{send_at})"
          - "invoice {invoice_number} send"
          - "get invoice {invoice_number} out [now], the client is waiting"
          - "please (send|email) (an|the) invoice [{send_at}]"
      - sentences:
          - "(send|email) invoice {invoice_number} [{send_at}] (with the timesheet [attached]|and attach the timesheet)"
          - "attach (the|my) timesheet and send invoice {invoice_number} [{send_at}]"
          - "invoice {invoice_number} should go out [{send_at}], (include my hours|timesheet included)"
        slots: {"attach_timesheet": true}
      - sentences:
          - "(send|email) invoice {invoice_number} [{send_at}] without (the|a) timesheet"
          - "send [out] invoice {invoice_number} [{send_at}], (no timesheet|don't attach the timesheet|leave the timesheet off)"
          - "skip the timesheet and just email invoice {invoice_number}"
        slots: {"attach_timesheet": false}
    near_misses:
      - "don't send invoice 112 yet"
      - "print invoice 45"
      - "send invoice 87 as soon as Anna confirms her address"
      - "I sent invoice 31 by post last week"
      - "forward invoice 60 to my accountant"
      - "did the client open the email with invoice 73"
      - "download invoice 19 as a PDF"
  mark_invoice_paid:
    data:
      - sentences:
          - "(mark|set|flag) invoice [number] {invoice_number} (as|to) paid [{paid_how:method}] [{paid_on}]"
          - "invoice {invoice_number} (was|got) (paid|settled) [{paid_on}] [{paid_how:method}]"
          - "(invoice |#){invoice_number} paid[, {method}][, {paid_on}]"
          - "the (money|payment) for invoice {invoice_number} (came in|arrived) [{paid_on}] [{paid_how:method}]"
          - "(can|could) you (record|register|log) the [{method}] payment for invoice {invoice_number}"
          - "they [finally] paid invoice {invoice_number} [{paid_how:method}], (tick it off|mark it)"
          - "I (received|got) [full] payment (for|on) invoice {invoice_number} [{paid_on}]"
          - "(close|check off) invoice {invoice_number} as paid [in full]"
          - "I'd like invoice {invoice_number} marked paid as of {paid_on}"
          - "{paid_on} the client settled invoice {invoice_number} {paid_how:method}"
          - "payment received, invoice {invoice_number}[, {method}]"
          - "mark (an|the) invoice as paid [{paid_how:method}]"
    near_misses:
      - "invoice 52 still hasn't been paid"
      - "don't mark invoice 18 as paid"
      - "record a partial payment of 200 euros on invoice 77"
      - "mark invoice 90 paid when the money arrives"
      - "Thomas promised to pay invoice 41 next week"
      - "refund the payment for invoice 36"
      - "can clients pay by PayPal"
  void_invoice:
    data:
      - sentences:
          - "(void|cancel|annul) invoice [number] {invoice_number}"
          - "(void|cancel) invoice {invoice_number}, [reason:] {reason}"
          - "(can|could) you (void|cancel) invoice {invoice_number} [with the reason {reason}]"
          - "{reason}, so (void|cancel) invoice {invoice_number}"
          - "invoice {invoice_number} (needs to be|has to be|should be) (voided|cancelled)[: {reason}]"
          - "I (want|need|would like) to (void|cancel) invoice #{invoice_number} [for good]"
          - "(mark|set) invoice {invoice_number} as void [and note {reason}]"
          - "invoice {invoice_number} void[, {reason}]"
          - "(scrap|invalidate|kill) invoice {invoice_number} [- {reason}]"
          - "please void {invoice_number} and put {reason} in the audit log"
          - "(void|cancel) invoice {invoice_number} (because of|due to) {cause:reason}"
          - "(void|cancel) invoice {invoice_number} because {clause:reason}"
          - "I have to (void|cancel) an invoice"
        lists:
          reason:
            values: [wrong amount, duplicate, wrong client, project cancelled, issued by mistake, incorrect VAT rate,
              wrong billing address, client went bankrupt, replaced by a new invoice, order withdrawn, billed twice,
              missing PO number, typo in the total, work not delivered, test invoice, disputed hours, discount missing,
              contract ended, wrong date, scope changed]
          cause:
            values: [a billing error, a wrong address, double billing, a pricing mistake, insolvency, a dispute, a typo]
          clause:
            values: [the amount is wrong, the client pulled out, it was sent twice, we agreed on a new price,
              the project fell through, I forgot the VAT, it went to the wrong person]
    near_misses:
      - "do not void invoice 64"
      - "why was invoice 23 voided"
      - "void invoice 58 if they haven't answered by Friday"
      - "what does voiding an invoice mean"
      - "issue a credit note for invoice 70"
      - "can I reuse the number of a cancelled invoice"
      - "I almost cancelled invoice 15 by accident"
  list_invoices:
    data:
      - sentences:
          - "(show|list|display) [all] [my] invoices"
          - "(show me|list|pull up) [the] {statuses} invoices [for {client}]"
          - "(which|what) invoices [for {client}] are {statuses} [or {statuses}]"
          - "invoices {client} [{statuses}]"
          - "{statuses} and {statuses} invoices [of {client}] [please]"
          - "does {client} have any {statuses} invoices"
          - "(can I see|I'd like to see|let me see) {client}'s [{statuses}] invoices"
          - "(show|list) all invoices [for {client}] (except|apart from) the {statuses} ones"
          - "what have I (billed|invoiced) {client} [so far]"
          - "I'm about to talk to {client}, bring up their invoices"
          - "give me an overview of {statuses}, {statuses} and {statuses} invoices"
          - "any {statuses} invoices"
      - sentences:
          - "(which|what) invoices are (late|past due) [for {client}]"
          - "who is (late|behind) (paying|with payments), I want to chase them"
        slots: {"statuses": ["overdue"]}
    near_misses:
      - "export all invoices to Excel"
      - "overdue invoices drive me mad"
      - "add a late fee to all overdue invoices"
      - "when does an invoice count as overdue"
      - "archive the paid invoices"
      - "tell me as soon as an invoice becomes overdue"
      - "what is Priya's email address"
  log_time:
    data:
      - sentences:
          - "(log|add|track|record) {duration} for {client} [{date}] [for {note}]"
          - "I worked {duration} for {client} [{date}] [on {note}]"
          - "{client} {duration} [{date}][, {note}]"
          - "(put|enter) {duration} on (the|my) timesheet for {client}[, note: {note}]"
          - "(can|could) you (book|log) {duration} of {note} (for|to) {client} [{date}]"
          - "{date} I spent {duration} on {note} for {client}"
          - "timesheet[:] {client}, {note}, {duration}"
          - "I'd like to (log|record) {duration} of work for {client}"
          - "just finished {note} for {client}, [it] took {duration}"
          - "I forgot to track {date}, add {duration} for {client}"
          - "(did|put in) {duration} of {note} for {client} [{date}], please log it"
          - "(log|add) (some time|my hours) [for {client}] [{date}]"
          - "(log|track) {duration} [of {note}]"
        lists:
          note:
            values: [bug fixing, code review, wireframes, research, proofreading, logo sketches, database cleanup, testing,
              project planning, photo retouching, API integration, writing documentation, design revisions, deployment,
              user interviews, email support, workshop prep, homepage layout, data analysis, content updates,
              {in: the kickoff meeting, out: kickoff meeting}, {in: the checkout page, out: checkout page},
              {in: the final report, out: final report}]
    near_misses:
      - "start a stopwatch for Benjamin's project"
      - "how many hours did I work for Priya this week"
      - "don't log the two hours for Thomas"
      - "delete Monday's time entry for Lucia"
      - "I might work three hours for Anna tomorrow"
      - "print my timesheet"
      - "tracking time is such a chore"
  set_hourly_rate:
    data:
      - sentences:
          - "(set|change|update) (my|the) [hourly] rate [for {client}] to {rate} [euros]"
          - "(raise|lower|increase|drop) (my|the) [hourly] rate to {rate} [euros] [for {client}]"
          - "[from now on] charge {client} {rate} [euros] (an|per) hour"
          - "my [new] (standard|default|hourly) rate is {rate} euros [now]"
          - "[hourly] rate {rate} [for {client}]"
          - "(can|could) you make {client}'s rate {rate} [euros]"
          - "I (want|would like) to (charge|bill) {rate} euros (an|per) hour"
          - "{client} and I agreed on {rate} an hour, (update the rate|put that in)"
          - "put {client} (on|at) {rate} euros per hour"
          - "make it {rate} an hour [for {client}], (we renegotiated|costs have changed)"
          - "the hourly rate [for {client}] should be {rate}"
          - "(set|change) (my|the) hourly rate [for {client}]"
    near_misses:
      - "what is my hourly rate"
      - "is 90 euros an hour too much"
      - "don't set Priya's rate to 70"
      - "set the VAT rate to 19 percent"
      - "set my rate to 120 starting next January"
      - "other freelancers charge 150 an hour"
      - "set my day rate to 800 euros"
  adjust_hourly_rate:
    data:
      - sentences:
          - "(raise|increase|bump up) (my|the) [hourly] rate [for {client}] by {change} [euros]"
          - "(lower|reduce|cut|decrease) (my|the) [hourly] rate by {change} [euros] [for {client}]"
          - "charge {client} {change} euros more (an|per) hour"
          - "charge [{client}] {change} euros less (an|per) hour"
          - "add {change} [euros] to (my|the standard|{client}'s) [hourly] rate"
          - "(take|knock) {change} euros off (my|{client}'s) [hourly] rate"
          - "rate up {change} [for {client}]"
          - "rate down {change} [for {client}]"
          - "(can|could) you put {client}'s rate up by {change}"
          - "I'd like to (drop|bring down) {client}'s rate by {change} euros[, they're a loyal client]"
          - "everything is getting more expensive, raise my rate by {change} euros"
          - "business is slow, so lower the standard rate by {change}"
          - "(raise|lower) my hourly rate [for {client}]"
    near_misses:
      - "should I raise my rate by 10 euros"
      - "don't lower the rate for Thomas"
      - "raise Lucia's rate by 5 if she renews the contract"
      - "when did I last increase my rate"
      - "tell my clients that my rate is going up"
      - "Benjamin complained about the rate increase"
      - "raise my rate by 5 euros every year"
  schedule_call:
    data:
      - sentences:
          - "(schedule|book|set up|arrange) a call with {client} [for] {start}"
          - "(schedule|book) a call with {client} from {start} (to|until) {end}"
          - "(set up|plan) a [phone|video] call with {client} {start} for {length}"
          - "call with {client} {start} [until {end}]"
          - "(can|could) you put a call with {client} in (my|the) calendar (for {start}|{period})"
          - "I'd like to (talk to|speak with) {client} {start} [for {length}], put it in the calendar"
          - "{client} wants a call {start}, (book it|add it)"
          - "{start} I have a call with {client}[, it runs until {end}]"
          - "(block|reserve) {length} {start} for a call with {client}"
          - "pencil in {client} for a call {start}, we need to catch up"
          - "calendar: {client} call, {period}"
          - "(schedule|book) a call (with {client}|{start})"
    near_misses:
      - "cancel my call with Thomas on Friday"
      - "move the call with Priya to 4pm"
      - "dial Benjamin's number"
      - "when is my next call with Lucia"
      - "the call with Anna yesterday went well"
      - "don't book a call with Thomas on Monday"
      - "schedule a call with Priya tomorrow at 10 if she is free"
  set_receipt_reminder:
    data:
      - sentences:
          - "(set|change|move) (the|my) [daily] receipt reminder to {time}"
          - "remind me to scan [my] receipts [every day] at {time}"
          - "receipt reminder [at] {time}"
          - "(can|could) you (nudge|ping|remind) me about [my] receipts at {time} (daily|each day)"
          - "I'd (like|prefer) (the|my) receipt reminder at {time}"
          - "every day at {time}, remind me to scan receipts"
          - "the (receipt|scan) reminder should (go off|come|ring) at {time}"
          - "I keep forgetting my receipts, remind me daily at {time}"
          - "(shift|switch) the scanning reminder to {time}, (I'm home by then|that suits me better)"
          - "make {time} the time for my receipt reminder"
          - "daily reminder for receipts, {time} please"
          - "(change|set) the time of (the|my) receipt reminder"
    near_misses:
      - "turn off the receipt reminder"
      - "what time is my receipt reminder"
      - "remind me to call the bank at 3pm"
      - "scan this receipt"
      - "don't move the receipt reminder to 7am"
      - "the receipt reminder is annoying"
      - "remind me about receipts at 6pm only if I bought something"
  undo:
    data:
      - sentences:
          - "undo [that|it] [please]"
          - "(undo|revert|reverse) (the|my) last (change|action|step)"
          - "take that back"
          - "(oops|whoops|sorry), undo [that]"
          - "(can|could) you (undo|revert) (that|what you just did)"
          - "that was (a mistake|wrong), (undo|revert) it"
          - "roll back the (last|latest) change"
          - "put it back (the way|how) it was"
          - "I'd like to undo what I just did"
          - "go back one step"
          - "scratch that[, I didn't mean it]"
          - "revert [that]"
    near_misses:
      - "don't undo that"
      - "redo the last change"
      - "how does undo work"
      - "undo everything I did last week"
      - "what was my last change"
      - "undo it if the total turns out wrong"
