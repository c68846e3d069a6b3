from tests.support import EXAMPLES, run


def test_one_line_of_keywords_a_class_is_enough_to_start():
    alone, helped = run(f"{EXAMPLES}/keywords.sh {EXAMPLES}/{{keywords,train,test}}.jsonl")
    assert alone["macro_f1"] < helped["macro_f1"] > 0.9
