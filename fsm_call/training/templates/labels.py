"""A drawn sentence as the network is trained on it."""

from collections.abc import Sequence

from fsm_call.encoder.tagger.slots import DERIVED, READ, Slot, folded
from fsm_call.encoder.tagger.spans import Span
from fsm_call.encoder.tagger.words import split_words
from fsm_call.jsontext import spell
from fsm_call.signature import Signature
from fsm_call.training.alignment import Tagged, constant_index
from fsm_call.training.templates.drawing import Drawer, Drawn, Fill
from fsm_call.values.evidence import Evidence
from fsm_call.values.kinds import parameter_at
from fsm_call.values.setting import Setting


def with_templates(slots: Sequence[Slot], function: str, drawer: Drawer) -> list[Slot]:
    """With the fixed values, the factors and the synonyms that checked templates have."""
    found = []
    for place, slot in enumerate(slots):
        constants = {spell(value): value for value in (*slot.constants, *drawer.fixed[function, place])}
        synonyms = {" ".join(folded(text)): value for text, value in drawer.synonyms[function, place].items()}
        scales = dict.fromkeys([*slot.scales, *drawer.scales[function, place]])
        found.append(
            slot.model_copy(
                update={"constants": tuple(constants.values()), "synonyms": synonyms, "scales": tuple(scales)}
            )
        )
    return found


def tagged(drawn: Drawn, slots: Sequence[Slot], function: Signature | None, setting: Setting) -> Tagged:
    words, places = split_words(drawn.text)
    if not function:
        return Tagged(words, None)
    starts, ends = ({place[side]: index for index, place in enumerate(places)} for side in (0, 1))
    spans, options = [], [READ] * len(slots)
    for fill in drawn.fills:
        slot, (start, end) = slots[fill.slot], _with_unit(fill, drawn, slots, function, setting) or (-1, -1)
        has_span = start in starts and end in ends  # German joins a value to the next word
        spans += [Span(starts[start], ends[end], fill.slot)] if has_span else []
        constant = constant_index(slot, fill.value)
        if constant is not None and (not has_span or slot.kind == "choice" and not slot.is_list):
            options[fill.slot] = slot.constant_option(constant)
        elif not has_span or fill.scale != 1:
            options[fill.slot] = 2 + slot.scales.index(fill.scale) if has_span else DERIVED
    return Tagged(words, function.name, tuple(sorted(spans)), tuple(options))


def _with_unit(
    fill: Fill, drawn: Drawn, slots: Sequence[Slot], function: Signature, setting: Setting
) -> tuple[int, int] | None:
    """In "{minutes} minutes" the span takes in the unit, so that training can put "half an hour" in its place."""
    parameter = parameter_at(function.parameters, slots[fill.slot].path)
    if not fill.span or not (kind := slots[fill.slot].kind_for(parameter)) or not kind.unit or kind.is_money:
        return fill.span
    rivals = [slot.kind_for(parameter_at(function.parameters, slot.path)) for slot in slots]
    if sum(bool(other and other.unit and other.unit.dimension == kind.unit.dimension) for other in rivals) > 1:
        return fill.span
    limit = min(
        (other.span[0] for other in drawn.fills if other.span and other.span > fill.span), default=len(drawn.text)
    )
    sources = Evidence(drawn.text[:limit], setting).sources(parameter, kind)
    return max([fill.span, *(s.span for s in sources if s.span[0] == fill.span[0] and s.value == fill.value)])
