"""An invented note and case, and a script that answers each stage."""

import json

CLOT = "A scan showed a clot in the left calf."
HEPARIN = "Heparin was started for the clot."
HOME = "He went home on day 3."
NOTE = f"Admitted with leg pain. {CLOT}\n{HEPARIN}\n\n{HOME}\n"
QUESTION = "Why was I given heparin?"
ANSWER = "Heparin was started for a clot in the left calf."


def xml(*ids):
    sentences = "".join(
        f'<sentence id=" s{n} ">\n {text} </sentence>' for n, text in enumerate([CLOT, HEPARIN, HOME])
    )
    cases = "".join(
        f'<case id="{name}">\n<patient_narrative>Case {name}: why the injections?</patient_narrative>'
        "<clinician_question>Why was he given heparin?</clinician_question><other/>"
        f"<note_excerpt_sentences>{sentences}</note_excerpt_sentences></case>\n"
        for name in ids
    )
    return f"<?xml version='1.0' encoding='utf-8'?>\n<annotations>{cases}</annotations>"


def key(*ids):
    relevance = {"s0": "supplementary", "s1": "essential", "s2": "not-relevant"}
    case = {
        "answers": [{"sentence_id": name, "relevance": it} for name, it in relevance.items()],
        "clinician_answer_sentences": [
            {"id": "a7", "text": "He had heparin for a clot.", "citations": "s0, s1"}
        ],
    }
    return json.dumps([{"case_id": name, **case} for name in ids])


def stage_of(request):
    first = next(iter(request["response_format"]["json_schema"]["schema"]["properties"]))
    return {"quotes": "evidence", "1": "links", "verdicts": "verify"}.get(first, first)


def link(quote, confidence=1):
    return {"quote": quote, "confidence": confidence}


def script(**replies):
    """Each stage's reply, or a list of them to give in turn, or a function of the request's last message."""
    replies = {
        "question": {"question": "Why was he given heparin?"},
        "evidence": {"quotes": [HEPARIN, "a clot in the left calf"]},
        "answer": {"answer": ANSWER},
        "links": {"1": [link(CLOT), link(HEPARIN)]},
    } | replies

    def answer(request):
        reply = replies[stage_of(request)]
        if isinstance(reply, list):
            return reply.pop(0)
        return reply(request["messages"][-1]["content"]) if callable(reply) else reply

    return answer


def messages(server, stage):
    return [it["messages"][-1]["content"] for it in server.requests if stage_of(it) == stage]
