# Model-written. A passage, a faithful rewording of it, and the same with one thing changed.
- [
    The council voted on Tuesday to close the library on Sundays to save money.,
    The council decided to shut the library on Sundays.,
    The council decided to open the library on Sundays.,
  ]
- [
    Marta asked Jonas to bring the projector because hers was broken.,
    Jonas was asked by Marta to bring the projector.,
    Marta was asked by Jonas to bring the projector as hers worked well.,
  ]
- [
    "The drug lowered blood pressure in older patients, but caused mild headaches.",
    The drug reduced older patients' blood pressure.,
    The drug raised older patients' blood pressure.,
  ]
- [
    Tickets can be exchanged at the box office until an hour before the show.,
    You can exchange tickets at the box office before the show.,
    You cannot exchange tickets at the box office before the show.,
  ]
- [
    "Halden Foods bought the smaller rival Brisk Bakeries, its chairman announced.",
    Halden Foods acquired its rival Brisk Bakeries.,
    Halden Foods sold Brisk Bakeries.,
  ]
- [
    The bill requires employers to give workers written notice of schedule changes.,
    "Under the bill, employers must notify workers of schedule changes in writing.",
    "Under the bill, employers need not notify workers of schedule changes.",
  ]
- [
    The jury found the former mayor guilty of taking bribes from developers.,
    The former mayor was convicted of taking bribes.,
    The former mayor was acquitted of taking bribes.,
  ]
- [
    The new method trains faster than the baseline and needs less memory.,
    The new method is quicker to train than the baseline.,
    The new method is slower to train than the baseline.,
  ]
- [
    The customer said that she was happy with the trial and wants to sign next week.,
    The customer liked the trial and plans to sign.,
    The customer disliked the trial and refuses to sign.,
  ]
- [
    Heavy rain forced the organisers to postpone the marathon until autumn.,
    The marathon was put off because of heavy rain.,
    The marathon was put off because of a drought.,
  ]
- [
    The warranty covers defects in materials but excludes accidental damage.,
    Accidental damage is not covered by the warranty.,
    Accidental damage is included in the warranty.,
  ]
- [
    The museum is free for children and open every day except Monday.,
    Children get into the museum for free.,
    Children must pay to get into the museum.,
  ]
- [
    The company expects demand for its chips to stay strong through next year.,
    The company forecasts strong demand for its chips next year.,
    The company forecasts weak demand for its chips next year.,
  ]
- [
    Rovers beat City in the cup final thanks to a late header.,
    Rovers won the cup final against City.,
    Rovers lost the cup final against City.,
  ]
- [
    The old bridge was demolished after engineers found cracks in its pillars.,
    Cracks in its pillars led to the old bridge being pulled down.,
    The old bridge was preserved after engineers found its pillars sound.,
  ]
- [
    "Backups are encrypted by default, and are kept in a second region.",
    Encryption of backups is on by default.,
    Backups are stored unencrypted by default.,
  ]
- [
    The minister resigned after the report criticised her handling of the floods.,
    The minister stepped down after a critical report on the floods.,
    The minister stayed on after a report praised her handling of the floods.,
  ]
- [
    The expedition set out from Norway and reached Greenland in the spring.,
    The expedition sailed from Norway to Greenland.,
    The expedition set out from Portugal and reached Brazil in the spring.,
  ]
- [
    Tom will be late for dinner because his train was cancelled.,
    A cancelled train will make Tom late for dinner.,
    Tom will be early for dinner because his train was fast.,
  ]
- [
    The plant prefers shade and should be watered sparingly in winter.,
    The plant likes shade and needs little water in winter.,
    The plant likes full sun and needs plenty of water in winter.,
  ]
- [
    Regulators approved the merger on condition that two stores are sold.,
    The merger was cleared by regulators with conditions.,
    The merger was blocked by regulators.,
  ]
- [
    The study found no link between coffee and heart disease in adults.,
    Coffee was not linked to heart disease in the study.,
    The study found that coffee is linked to heart disease.,
  ]
- [
    Her first novel was written in Polish and later translated by her brother.,
    Her brother translated her first novel.,
    Her mother translated her first novel from Spanish.,
  ]
- [
    Remote staff may claim the cost of a desk once their probation has ended.,
    Remote staff can claim for a desk after probation.,
    Remote staff can claim for a desk before probation starts.,
  ]
