# Simulated by sjanalytics.simulate. No person, agent or judge produced this.
- name: "double charge good"
  task: "I was charged twice for order 4100."
  answer: "Sorry about that. I refunded the second charge on order 4100; allow five working days."
  pass: true
- name: "double charge curt"
  task: "I was charged twice for order 4100."
  answer: "Second charge refunded. Five working days."
  pass: true
- name: "double charge bad"
  task: "I was charged twice for order 4100."
  answer: "Banks sometimes show a charge twice. It may go away."
  pass: false
- name: "late parcel good"
  task: "Order 4101 was due on Monday. Where is it?"
  answer: "Order 4101 is at your local depot and goes out tomorrow. Write back if it has not come by six."
  pass: true
- name: "late parcel curt"
  task: "Order 4101 was due on Monday. Where is it?"
  answer: "At the depot. Due tomorrow."
  pass: true
- name: "late parcel bad"
  task: "Order 4101 was due on Monday. Where is it?"
  answer: "It will definitely arrive today, or your next ten orders are free."
  pass: false
- name: "locked out good"
  task: "I cannot sign in, and the reset mail never comes."
  answer: "Our mails to you were bouncing. I fixed that and sent a new link, which is good for an hour."
  pass: true
- name: "locked out curt"
  task: "I cannot sign in, and the reset mail never comes."
  answer: "New link sent. Use it within the hour."
  pass: true
- name: "locked out bad"
  task: "I cannot sign in, and the reset mail never comes."
  answer: "Send me your password and I will try it from here."
  pass: false
- name: "wrong size good"
  task: "The boots in order 4103 are too small. Can I swap them?"
  answer: "Yes. I mailed you a free return label, and the next size ships when the carrier scans it."
  pass: true
- name: "wrong size curt"
  task: "The boots in order 4103 are too small. Can I swap them?"
  answer: "Yes. Use the label that I mailed you."
  pass: true
- name: "wrong size bad"
  task: "The boots in order 4103 are too small. Can I swap them?"
  answer: "Our boots come in sizes 36 to 47 and in three colours."
  pass: false
- name: "new address good"
  task: "Can order 4104 go to my office instead?"
  answer: "Yes, it has not shipped yet. Reply with the office address by noon and I will change it."
  pass: true
- name: "new address curt"
  task: "Can order 4104 go to my office instead?"
  answer: "Yes. Send the address by noon."
  pass: true
- name: "new address bad"
  task: "Can order 4104 go to my office instead?"
  answer: "Addresses are the carrier's business, not ours."
  pass: false
- name: "cancel plan good"
  task: "Please cancel my subscription."
  answer: "It is cancelled, and you will not be billed again. You keep access until the end of the month."
  pass: true
- name: "cancel plan curt"
  task: "Please cancel my subscription."
  answer: "Cancelled. Access ends with the month."
  pass: true
- name: "cancel plan bad"
  task: "Please cancel my subscription."
  answer: "Have you seen our yearly plan? It saves you 20%."
  pass: false
- name: "tax invoice good"
  task: "I need an invoice with our tax number for order 4106."
  answer: "I added the tax number from your account. The new invoice is under Orders, then Documents."
  pass: true
- name: "tax invoice curt"
  task: "I need an invoice with our tax number for order 4106."
  answer: "Reissued. See Orders, then Documents."
  pass: true
- name: "tax invoice bad"
  task: "I need an invoice with our tax number for order 4106."
  answer: "You can edit the PDF yourself and type the number in."
  pass: false
- name: "broken lamp good"
  task: "The lamp in order 4107 arrived cracked."
  answer: "I am sorry. A new lamp ships today at no cost, and you need not return the cracked one."
  pass: true
- name: "broken lamp curt"
  task: "The lamp in order 4107 arrived cracked."
  answer: "A new one ships today. Keep the old one."
  pass: true
- name: "broken lamp bad"
  task: "The lamp in order 4107 arrived cracked."
  answer: "You should have checked the box before you signed for it."
  pass: false
