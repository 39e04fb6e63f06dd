"""English."""

from fsm_call.judging.languages.table import Phrasebook, Questions

PHRASEBOOK = Phrasebook(
    assent="yes, y, ya, yah, yea, yeah, yeh, yep, yup, yas, aye, uh huh, mhm, ok, okay, okey, k, kk, okey dokey, "
    "okie dokie, alright, all right, sure, sure thing, for sure, of course, certainly, absolutely, definitely, "
    "totally, indeed, affirmative, positive, exactly, correct, right, that's right, that's correct, that is right, "
    "that is correct, that's it, that's the one, that's what i want, confirm, confirmed, i confirm, confirm it, "
    "agreed, i agree, approve, approved, i approve, accept, proceed, continue, carry on, go, go ahead, go on, "
    "go for it, go ahead with it, go through with it, let's go, do it, do that, do so, please do, let's do it, "
    "make it so, by all means, you bet, why not, fine, fine by me, that's fine, good, all good, good to go, "
    "sounds good, looks good, sounds right, looks right, lgtm, works for me, that works, great, perfect, roger, "
    "roger that, i'm sure, i am sure, i'm certain, i'm positive, i do, 100%, 👍, ✅, ✔, 👌",
    no="no, n, nope, nah",
    refusal="no way, not now, not yet, cancel, cancel it, cancel that, abort, stop, never mind, "
    "nevermind, nvm, forget it, forget that, forget about it, don't, don't do it, don't do that, do not, don't bother, "
    "keep it, keep them, leave it, leave them, scratch that, neither, none of those, negative, i changed my mind, 👎",
    courtesy="please, pls, plz, thanks, thank you, thx, ty, cheers, oh, just, now, then, and, sir, mate",
    irony="yeah right, sure right, oh great, oh sure, just great, just perfect, oh perfect",
    verbs={
        "delete": "delete, remove, erase, wipe, trash, bin, nuke, clear, purge, destroy, get rid of",
        "send": "send, pay, transfer",
    },
    objects="it, that, this, them, it all, them all",
    cancelling="yes cancel it, yes cancel them, yes please cancel it, yeah cancel it, yep cancel it",
    correcting="sorry, oops, whoops, wait, actually, i mean, i meant, make it, make that, instead, rather, it's, "
    "it is, it was, that's, that is, that was, my bad, correction, hm, hmm, um, only",
    places="in there, in here",
    references="it, this, that, them, these, those, there, here, him, her, this one, that one, this ones, this one's",
    pointers="this, that, these, those, selected, current, highlighted, same",
    adding="also, too, as well, plus, add, and, include, additionally",
    removing="not, without, except, leave out, drop, remove, minus, skip, exclude, take out, take off, instead of, "
    "take away, lose, ditch, scrap, get rid of, no more",
    ending="end, ends, finish, finishes, extend, expire, expires, stop, stops, return, leave, checkout, check out",
    keeping="same, keep, unchanged",
    skipping="none, skip, skip it, skip that, nobody, no one, nothing, leave it out, leave it empty, leave it blank, "
    "doesn't matter, it doesn't matter, any, whatever, no need, without, not needed",
    last="last, latter",
    questions=Questions(
        how_many="How many {subject}?",
        value="What is the {subject}?",
        clause="Can you tell me {subject}?",
        date="For which day?",
        time="At what time?",
        datetime="For which day and time?",
        duration="For how long?",
        period="For which period?",
        time_on="At what time on {day}?",
        which="Which {subject}: {choices}?",
        yes_or_no="{subject}: yes or no?",
        state="Should it be {subject}?",
        between="That has to be from {low} to {high}. {question}",
        at_least="That has to be at least {low}. {question}",
        at_most="That has to be at most {high}. {question}",
        did_you_mean="Did you mean {choices}?",
        call="{call}. Is that right?",
        functions="Do you want to {actions}?",
        confirm="{call}. Are you sure?",
        rest="I can't do {unused}. {call}. Shall I do just that?",
        quotation="“{text}”",
        yes="yes",
        no="no",
    ),
)
