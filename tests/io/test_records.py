import pytest

from rtk import api
from rtk.io import lines, records
from rtk.io.times import PartialTimeError, epoch_seconds, parse_time
from tests.support import column, failure, jsonl, run, sample, shell


@pytest.mark.parametrize(
    "spelling",
    [
        *(
            "2023-05-01 08:00",
            "2023/5/1 8:00",
            "2023年5月1日 8时",
            "2023年05月01日 星期一 上午8点00分",
            "2023.5.1 08:00",
        ),
        *("2023-05-01T00:00:00Z", "2023-05-01T02:00+02:00", "Mon, 01 May 2023 00:00:00 GMT", "May 1, 2023 8:00 AM"),
        *(
            "2023/5/1 9:00 GMT+9",
            "2023-05-01 00:00 (UTC)",
            "2023-05-01 08:00:00 +0800 CST",
            "2023/4/30 24:00 GMT",
            "2023年4月30日 晚上12点 UTC",
            "45047.333333",
            "20230501080000000",
            "1682899200",
            "1682899200000",
            "1.6828992e9",
            "20230501080000",
            "２０２３-０５-０１ ０８:００",
        ),
    ],
)
def test_spellings_of_one_instant(spelling):
    assert epoch_seconds(parse_time(spelling)) == 1682899200


@pytest.mark.parametrize(
    "spelling",
    ["昨天", "5月1日", "08:00", "2023-13-45", "2023/5/1 8:00 XYZ", "1e400", "202305", "2.02305E+13", "9" * 500],
)
def test_what_names_no_instant_is_refused(spelling):
    with pytest.raises(ValueError, match="cannot read the time"):
        parse_time(spelling)


@pytest.mark.parametrize(
    ("spelling", "moment"),
    [
        *((f"2023-05-01 08:00 {zone}", "08:00:00+08:00") for zone in ("GMT +8", "HKT+0800", "CST+8", "utc+08:00")),
        *((f"2023-05-01 08:00 {zone}", "08:00:00-05:00") for zone in ("(UTC-5)", "（EST）", "GMT − 5", "-0500 EST")),
        ("Mon May 01 2023 08:00:00 GMT+0530 (India Standard Time)", "08:00:00+05:30"),
        *((f"2023-05-01{clock}", "08:15:00") for clock in (" 08-15-00", " 08-15", "_08-15-00", " 08.15")),
    ],
)
def test_zones(spelling, moment):
    assert parse_time(spelling).isoformat() == f"2023-05-01T{moment}"


@pytest.mark.parametrize("ending", ["EST+5", "CST-8", "(美东时间)", "Etc/GMT+8", "UTC+5.5", "- 09:30", "+25:00"])
def test_a_doubtful_zone_is_an_error(ending):
    with pytest.raises(api.DataError, match="cannot read the time"):
        list(api.report([{"event": 1, "text": "地震", "time": f"2023-05-01 08:00 {ending}"}]))


@pytest.mark.parametrize(
    "spelling", ["半小时前", "前天", "周一", "编辑于 05-01 北京", "an hour ago", "just now", "3h", "May 1", "2023年5月"]
)
def test_relative_and_incomplete_times(spelling):
    with pytest.raises(PartialTimeError):
        parse_time(spelling)


def test_the_machines_time_zone_does_not_matter():
    mixed = [{"text": "地震", "time": "2023/5/1"}, {"text": "地震救援", "time": 1682899200}]
    assert run("rtk detect", mixed, TZ="America/New_York") == run("rtk detect", mixed, TZ="Asia/Shanghai")


@pytest.mark.parametrize("cut", [rb"\ud83d", rb"\ude00", rb"\u4e", rb"\ud83d\ud"])
def test_an_escape_cut_in_half_keeps_its_record(cut):
    (record,) = run("rtk segment", '{"text":"地震'.encode() + cut + rb'","path":"C:\\ud83d"}')
    assert (record["tokens"], record["path"]) == (["地震"], r"C:\ud83d")


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16", "utf-16-le"])
def test_other_encodings_are_sent_to_import(encoding):
    message = failure("rtk segment", jsonl(sample("news")).decode().encode(encoding))
    assert "line 1: not UTF-8" in message and "rtk import" in message


@pytest.mark.parametrize("record", [{"id": 1, "content": "地震"}, {"title": "题", "content": "地震"}])
def test_another_name_for_the_text_is_pointed_out(record):
    message = failure("rtk detect", [record])
    assert f"found: {', '.join(record)}" in message and "rtk import --text content" in message


def test_field_names_in_another_case():
    assert column(api.segment([{"Title": "台风", " TEXT": "地震"}]), "tokens") == [["台风", "地震"]]


@pytest.mark.parametrize("tokens", [[","], ['","', "a"], ["", ""], ["a\\"], []])
def test_odd_tokens_are_read_as_they_are(tokens):
    assert set(next(api.weight([{"tokens": tokens}]))["weights"]) == set(tokens)


def test_nesting_limit():
    def nested(depth):
        return b'{"text":"' + b"[" * 500 + b'","x":' + b"[" * depth + b"]" * depth + b"}"

    assert len(run("rtk segment", nested(records.DEEPEST_NESTING - 1))) == 1
    assert "line 1: nested deeper" in failure("rtk segment", nested(100_000))


def test_an_endless_line_is_refused_and_a_long_one_can_be_rejected_whole():
    assert "line 1: longer than the limit" in failure("rtk segment /dev/zero")
    size = lines.LONGEST_LINE + 3_000_000
    done = shell(
        f'(head -c {size} /dev/zero; echo; echo \'{{"text":"a"}}\') | rtk segment --rejects bad; wc -c <bad; rm bad'
    )
    assert done.stdout.split()[1:] == [str(size + 1).encode()] and b"1 bad line copied" in done.stderr
