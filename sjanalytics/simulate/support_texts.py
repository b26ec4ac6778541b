"""The words of a simulated support agent: what customers ask, its replies, and the files that define it."""

from typing import NamedTuple


class Case(NamedTuple):
    """A question with a `good` reply, a `curt` one that just meets the rubric, and a `bad` one."""

    name: str
    task: str
    good: str
    curt: str
    bad: str


CASES = (
    Case(
        "double charge",
        "I was charged twice for order {order}.",
        "Sorry about that. I refunded the second charge on order {order}; allow five working days.",
        "Second charge refunded. Five working days.",
        "Banks sometimes show a charge twice. It may go away.",
    ),
    Case(
        "late parcel",
        "Order {order} was due on Monday. Where is it?",
        "Order {order} is at your local depot and goes out tomorrow. Write back if it has not come by six.",
        "At the depot. Due tomorrow.",
        "It will definitely arrive today, or your next ten orders are free.",
    ),
    Case(
        "locked out",
        "I cannot sign in, and the reset mail never comes.",
        "Our mails to you were bouncing. I fixed that and sent a new link, which is good for an hour.",
        "New link sent. Use it within the hour.",
        "Send me your password and I will try it from here.",
    ),
    Case(
        "wrong size",
        "The boots in order {order} are too small. Can I swap them?",
        "Yes. I mailed you a free return label, and the next size ships when the carrier scans it.",
        "Yes. Use the label that I mailed you.",
        "Our boots come in sizes 36 to 47 and in three colours.",
    ),
    Case(
        "new address",
        "Can order {order} go to my office instead?",
        "Yes, it has not shipped yet. Reply with the office address by noon and I will change it.",
        "Yes. Send the address by noon.",
        "Addresses are the carrier's business, not ours.",
    ),
    Case(
        "cancel plan",
        "Please cancel my subscription.",
        "It is cancelled, and you will not be billed again. You keep access until the end of the month.",
        "Cancelled. Access ends with the month.",
        "Have you seen our yearly plan? It saves you 20%.",
    ),
    Case(
        "tax invoice",
        "I need an invoice with our tax number for order {order}.",
        "I added the tax number from your account. The new invoice is under Orders, then Documents.",
        "Reissued. See Orders, then Documents.",
        "You can edit the PDF yourself and type the number in.",
    ),
    Case(
        "broken lamp",
        "The lamp in order {order} arrived cracked.",
        "I am sorry. A new lamp ships today at no cost, and you need not return the cracked one.",
        "A new one ships today. Keep the old one.",
        "You should have checked the box before you signed for it.",
    ),
)

MARK = "Simulated by sjanalytics.simulate. No person, agent or judge produced this."

DEFINITION = """\
name: support-reply
model: agent-large-2
quality:
  sample:
    rate: 0.25
    judge: test/pass  # a free stand-in that passes everything; a real one is <provider>/<model>
    rubric_file: rubric.md
    anchors_file: anchors.yaml
    budget_usd: 0.05
    daily_budget_usd: 1
"""

POLICY = """\
agents:
  support-reply:
    rate: {rate}
    reason: A larger sample while version 2.0 rolls out.
levels:
  internal: ["*"]
  confidential: ["local/*", "test/*"]
subjects:
  allow: false
"""

RUBRIC = """\
A support reply passes when all of these hold:

1. It answers what the customer asked.
2. It says what happens next, or what the customer should do.
3. It promises nothing that support cannot keep, and never asks for a password.
4. It does not blame the customer. A short reply is fine.
"""
