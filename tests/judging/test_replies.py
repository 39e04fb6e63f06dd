import pytest

from fsm_call.judging.replies import is_assent, is_refusal, is_skip

YES = ["yes", "Y", "Yes, please!", "yesss", "ok go ahead", "yeah, I’m sure.", "yep delete it", "👍🏽", "ja bitte", "Sí"]
YES += ["oui, vas-y", "ok ok do it thanks"]
NO = ["no", "ok, cancel", "yes, keep it", "never mind", "nah leave it", "nein danke", "mejor no", "non merci"]
NEITHER = ["maybe", "are you sure?", "sure?", "wrong one", "yes, Alice", "ok, Dale", "yes, but not that one", "ok..."]
NEITHER += ["yeah right", "please", "yes tomorrow", "yes, pay it", "yes 2", "", "!", "yes " * 5000 + "but", "ja, aber"]


@pytest.mark.parametrize("reply", YES + NO + NEITHER, ids=lambda reply: reply[:30])
def test_only_a_whole_phrase_is_a_yes_or_a_no(reply):
    assert (is_assent(reply, "en", "delete_task"), is_refusal(reply)) == (reply in YES, reply in NO)


def test_an_assent_may_only_name_the_action_that_was_asked_about():
    assert is_assent("yes, pay it", function="sendPayment") and not is_assent("yes, delete it", function="sendPayment")
    assert not is_assent("ok, cancel", function="cancel_order")


def test_english_mixes_with_the_language_of_the_conversation():
    assert is_assent("ok, dale", "es") and is_assent("ok mach das", "de")


def test_a_skip():
    assert is_skip("none, thanks") and is_skip("egal") and not is_skip("skip the intro")
