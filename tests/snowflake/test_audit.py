from contract.test_audit import fetch_ids, insert_source_rows
from contract.test_audit import shop as shop


def test_an_ordinary_batch_is_audited_in_its_transaction(shop, emulator):
    shop.run_command("build")
    insert_source_rows(shop, 2, 20)
    emulator.send_control(reset=True)
    shop.run_command("build --audit")
    verbs = [statement.split()[0].lower() for statement in emulator.fetch_statements()]
    transaction_verbs = verbs[verbs.index("begin") + 1 : verbs.index("commit")]
    assert set(transaction_verbs) == {"merge", "insert", "select"}
    assert not emulator.fetch_statements(" clone ")
    assert fetch_ids(shop) == [1, 2]


def test_a_run_is_audited_again_after_a_write_conflict(shop, emulator):
    shop.run_command("build")
    insert_source_rows(shop, 2, 20)
    emulator.inject_fault("hold", "^begin")
    with shop.start_command("build --audit --target-path slow") as slow:
        emulator.wait_for_held_statements()
        shop.run_command("build --audit")
        emulator.inject_fault("hold", "^rollback")
        emulator.send_control(release=True)
        emulator.wait_for_held_statements(2)
        insert_source_rows(shop, 3, "null")
        emulator.send_control(release=True)
        assert "publication blocked by not_null_trips_fare" in slow.communicate()[0]
    assert fetch_ids(shop) == [1, 2]
