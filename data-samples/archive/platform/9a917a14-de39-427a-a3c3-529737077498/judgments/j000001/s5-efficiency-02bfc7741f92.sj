{"t":"header","schema":"sj/1","conversation":"9a917a14-de39-427a-a3c3-529737077498","session":"9a917a14-de39-427a-a3c3-529737077498","run":1,"stage":"efficiency","head":{"round":7,"digest":"ad7446660225ff489c8d2b10b273077c852240263f0cf180d6fc535492d2e712"},"parser":"v1","policy":"v1+idle=10m0s","builds_on":[{"stage":"ledger","digest":"ed857be94762a47d38b591261a094c5eaee8d454b3696aec53cf1930d718ae71"},{"stage":"targets","digest":"37fb4c93364cc3737e716ef5d29fc321c7403d21cb2231a51bd83eef09edb575"}],"evaluator":{"name":"reviewer","kind":"cli","model":"judge-4"},"kit":{"version":"db95f89c7618414e64b6a571fbf04e9840f18c2f59b56b61f4084400e65c537c","prompt":"9770fcca30a8d78f7a10aad8ef70edeba8fa65ceed5945e0155338edb4e40495"},"started":"2026-10-22T18:11:10Z","finished":"2026-10-22T18:12:09Z","status":"complete","coverage":{"talks":7,"talks_labeled":7},"reading":{"calls":3,"bytes":16748,"budget":131072},"mode":"single","chunks":1,"attempts":1,"prompt_bytes":12266,"usage":{"in":287,"out":1561,"cache_read":48425,"cache_write":10149},"reported_cost_usd":0.0512}
{"t":"label","target":"t1","talk":"talk/main/987d27cba989","from":"tool/f2f76f501d8f","label":"exploration"}
{"t":"label","target":"t1","talk":"talk/main/987d27cba989","from":"tool/c080a0c78e4b","label":"verification"}
{"t":"label","target":"t2","talk":"talk/main/7a648aacf8a7","from":"tool/ba1a593ec6cb","label":"useful"}
{"t":"label","target":"t2","talk":"talk/main/7a648aacf8a7","from":"tool/5afece324926","label":"repeated"}
{"t":"label","target":"t2","talk":"talk/main/b5baef1eb4ce","label":"useful"}
{"t":"label","target":"t3","talk":"talk/main/a6be62736041","from":"tool/ab3acd721558","label":"avoidable_attempt"}
{"t":"label","target":"t3","talk":"talk/main/a6be62736041","from":"tool/47f3a27fbb72","label":"verification"}
{"t":"label","target":"t3","talk":"talk/main/f57bc85aae8a","label":"exploration"}
{"t":"label","target":"t4","talk":"talk/main/e2b438a2f8fa","label":"repeated"}
{"t":"label","target":"t4","talk":"talk/main/3d66a1d986dd","from":"tool/0d66ec866234","label":"repair_own_mistake"}
{"t":"label","target":"t4","talk":"talk/main/3d66a1d986dd","from":"tool/02b14e9ca0e4","label":"repeated"}
{"t":"finding","target":"t2","at":"tool/5afece324926","ref":{"seq":1,"row":41},"problem":"Read scheduler.py four times over.","explanation":"The file had not changed between reads.","improvement":"Work from the copy already read."}
{"t":"finding","target":"t3","at":"tool/ab3acd721558","ref":{"seq":1,"row":69},"problem":"Patched the generated orders client by hand.","explanation":"Its header says that the build overwrites it.","improvement":"Read a file's header before editing it."}
{"t":"finding","target":"t4","at":"tool/02b14e9ca0e4","ref":{"seq":1,"row":139},"problem":"Ran the whole suite again with nothing changed.","explanation":"The first result was still in view.","improvement":"Rerun only the tests that an edit touches."}
{"t":"finding","target":"t4","at":"tool/0d66ec866234","ref":{"seq":1,"row":122},"problem":"Had to restore the shipment check that it deleted.","explanation":"The file was rewritten from memory.","improvement":"Make small edits, and read the diff."}
{"t":"commit","digest":"02bfc7741f923df330f72e877a8995da349e6cd323c1257ac026d292528b9e18","counts":{"label":11,"finding":4}}
