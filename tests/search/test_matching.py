"""What a query finds. Every engine must pass these."""

from accounts import users


def check(find, author, texts, expectations):
    """`expectations` gives, for each query, the positions in `texts` of what it finds."""
    ids = [author.tweet(text) for text in texts]
    author.tweet("zzz")  # So that the newest entry is never an answer.
    found = {q: sorted(map(ids.index, find(q))) for q in expectations}
    assert found == expectations


def test_words_phrases_alternatives_and_exclusions(find, ada):
    texts = ["green tea", "tea, green or black", "black coffee", "greenery", "iced green tea"]
    expectations = {
        "green": [0, 1, 4],
        "tea green": [0, 1, 4],
        '"green tea"': [0, 4],
        "“green tea”": [0, 4],
        '"green tea': [0, 4],
        '"iced green tea"': [4],
        '"iced tea"': [],
        "coffee OR iced OR greenery": [2, 3, 4],
        "black tea OR coffee": [1, 2],
        "(iced OR black) (tea)": [1, 4],
        "green or black": [1],
        'green "OR"': [1],
        "OR coffee OR": [2],
        "tea -black": [0, 4],
        "tea (-black)": [0, 4],
        'tea -"green tea"': [1],
        "tea iced OR -black": [0, 4],
        'tea iced OR -"green tea"': [1, 4],
        '"green tea" OR coffee': [0, 2, 4],
        "green-tea": [0, 4],
        "coffee - & !": [2],
        "absent": [],
    }
    check(find, ada, texts, expectations)


def test_case_accents_and_styles_do_not_matter(find, ada):
    texts = ["Café in İstanbul", "STRASSE Łódź", "ΟΔΌΣ ёлка", "مُحَمَّد שָׁלוֹם", "𝐛𝐨𝐥𝐝 Twite™ Việt"]
    expectations = {
        "CAFE istanbul": [0],
        "cafe\u0301": [0],
        "straße lodz": [1],
        "οδος ЕЛКА": [2],
        "محمد שלום": [3],
        "bold ｔｗｉｔｅ viet": [4],
    }
    check(find, ada, texts, expectations)


def test_marks_that_make_another_word_do_matter(find, ada):
    texts = ["ฉันกินข้าว", "สีขาว", "काम", "कम", "мой", "мои", "バス", "パス"]
    queries = ["ข้าว", "ขาว", "काम", "कम", "мой", "мои", "ﾊﾞｽ", "パス"]
    check(find, ada, texts, {q: [n] for n, q in enumerate(queries)})


def test_a_word_of_an_unspaced_script_is_found_inside_a_sentence(find, ada):
    texts = [
        "我今天去北京大学看猫",
        "東京タワーでiPhoneを買った",
        "วันนี้อากาศดีมาก",
        "서울에서 만나요",
        "北京、大学と京大",
    ]
    expectations = {
        "北京": [0, 4],
        "北京大学": [0],
        "猫": [0],
        "京北": [],
        "大学 -看猫": [4],
        "タワー": [1],
        "iphone": [1],
        "iPhoneを": [1],
        "อากาศ": [2],
        "서울": [3],
    }
    # The last text has every pair of 北京大学, and its characters in order, but not the word.
    check(find, ada, texts, expectations)


def test_emoji_links_and_contractions(find, ada):
    texts = ["well done👍🏽", "see https://example.com/menu", "don’t 🇯🇵", "🇵🇯 example, not com"]
    check(find, ada, texts, {"👍": [0], "example.com": [1], "don't": [2], "🇯🇵": [2]})


def test_tags_and_handles_are_not_mere_words(find, ada, bob):
    texts = ["#Café", "cafe", "$TEA", "tea #1", "hi @BOB", "bob bob@example.com", "@nobody #東京"]
    expectations = {
        "#cafe": [0],
        "(＃CAFÉ),": [0],
        "cafe": [0, 1],
        "cafe -#cafe": [1],
        "$tea": [2],
        "#1": [3],
        "@bob": [4],
        "@Nobody": [6],
        "#東京 OR @bob": [4, 6],
        "#東": [],
    }
    check(find, ada, texts, expectations)


def test_from_to_and_mentions_follow_an_account_through_a_change_of_name(find, ada, bob):
    question = ada.tweet("tea?")
    answer = bob.tweet("tea!", reply_to=question)
    mention = bob.tweet("tea, @ada")
    assert find("from:ADA") == find("tea -from:@bob") == [question]
    assert find("from:ada OR to:ada") == [answer, question]
    assert find("from:nobody") == find("to:bob") == []
    assert len(find("tea -from:nobody")) == 3
    users.update(int(ada.id), username="lovelace")
    assert find("from:lovelace") == find("from:ada") == [question]  # The old name is held.
    assert find("to:lovelace") == [answer]
    assert find("@lovelace") == [mention]


def test_dates_and_order_go_by_when_a_tweet_was_written_not_by_its_id(find, ada, imported):
    first = imported(ada, 30, "2007-03-01", "tea")
    second = imported(ada, 10, "2008-03-01", "tea")
    third = imported(ada, 20, "2008-03-02", "tea")
    today = ada.tweet("tea")
    assert find("tea", limit=1) == [today, third, second, first]
    assert find("tea since:2008-03-01") == [today, third, second]
    assert find("tea until:2008-03-02") == find("tea -since:2008-03-02") == [second, first]
    assert find("tea since:2008-03-01 until:2008-03-02", type="top") == [second]
    assert find("tea since:2008-03-01T12:00:00Z until:2008-03-02T13:00:00+01:00") == [second]
    assert find("tea until:0001-01-01") == find("tea since:9999-12-31") == []
    assert find("tea since:2008-13-45") == []  # Not a date, so more words.


def test_all_of_a_long_imported_tweet_is_searchable(find, ada, imported):
    long_word = "x" * 400
    text = f"{'a b ' * 9000} {'y' * 3000} {long_word} a last b"
    tweet = imported(ada, 1, "2023-01-01", text)
    assert find('"a last b"') == find(long_word) == [tweet]
    assert find('"last a"') == find(long_word[1:]) == []


def test_a_content_warning_is_searched_too(find, ada):
    tweet = ada.tweet("the butler did it", content_warning="Spoilers")
    assert find("spoilers butler") == [tweet]


def test_a_retweet_is_not_a_second_result(find, ada, bob):
    tweet = ada.tweet("tea")
    bob.retweet(tweet)
    assert find("tea") == [tweet]
    assert find("from:bob") == []
