"""A document's fields: the names that they go by."""

import functools

# Exports put these before a plain name, as in `news_source` and 微博正文. A * below stands for any of them.
_QUALIFIERS = "news article post doc document item tweet 新闻 新聞 文章 稿件 微博 资讯 資訊 帖子 报道 原文"


def _spelt_out(names: str) -> str:
    spelt = (name.replace("*", each) for name in names.split() for each in _QUALIFIERS.split())
    return " ".join(dict.fromkeys(spelt))


_BODIES = """text body content bodytext bodyhtml 正文 内容 內容 內文 新闻内容 新聞內容 文本
    *text *body *content *正文 *内容 *內容 *內文 maintext maincontent fulltext fullcontent plaintext rawtext
    cleantext storytext storybody selftext contenttext contenthtml textcontent content:encoded
    article story paragraphs bodycontent 全文 内文 正文内容 详情 詳情"""
_SUMMARIES = """description summary 摘要 *description *summary *摘要 shortdescription abstract
    excerpt lead leadparagraph intro digest snippet teaser trailtext desc sentence 导语 導語 简介 簡介 描述"""
BODY_NAMES = frozenset(_spelt_out(_BODIES).split())

# In order of preference, as `fold` spells them.
_NAMES = {
    "id": "id guid uri 编号 編號 *id *编号 *編號 docno uuid uniquekey",
    "title": """title headline 标题 標題 新闻标题 新聞標題 题目 題目 *title *headline *标题 *標題
        contenttitle webtitle pagetitle storytitle heading 题名 題名 主标题 主標題""",
    "text": f"{_BODIES} {_SUMMARIES}",
    "version": "version 版本",
    "status": "status pubstatus 状态 狀態",
    "embargo": """embargo embargoed embargoeduntil embargountil embargoat embargotime embargodate
        解禁时间 解禁時間 解禁日期 holduntil 禁发至 禁發至""",
    "published": """published publishedat pubdate datetimepub datetime date time
        发布时间 發布時間 發佈時間 时间 時間 发布日期 發布日期 日期
        publishedtime publisheddate publishedon publishedutc publishtime publishdate publishat pubtime
        datepublished datepublish timepublished publicationdate webpublicationdate
        发表时间 發表時間 发稿时间 發稿時間 發佈日期 发表日期 出版日期 releasedate releasetime
        postedat 发布时刻 *datetime *date *time *时间 *時間 *日期
        dt ctime ptime createdat createdutc created createtime createdtime creationdate timestamp seendate""",
    "source": """source 来源 來源 *source *来源 *來源 sourcename sourcetitle namesource publisher publication
        provider outlet medianame newspaper sitename feedtitle 媒体 媒體 媒体名称 媒體名稱 信息来源 来源网站
        发布者 發布者 发布机构 公众号 报纸 agency newssite 转载来源 src site sourcedomain domain""",
    "url": """url link 链接 連結 网址 網址 *url *link *链接 *連結 *网址 *網址 weburl pageurl canonicalurl
        permalink sourceurl originalurl pagelink 链接地址 详情链接 url地址 href loc""",
}
NAMES = {field: _spelt_out(names) for field, names in _NAMES.items()}
RANKS = {name: (field, rank) for field, names in NAMES.items() for rank, name in enumerate(names.split())}

_FILLERS = str.maketrans("", "", " _-\t\n\xa0\u3000\ufeff")


def fold(name: str) -> str:
    """`Pub Date`, `pub_date` and `pubDate` are one name."""
    return _fold_short(name) if len(name) < 64 else name.translate(_FILLERS).lower()


@functools.lru_cache(maxsize=4096)
def _fold_short(name: str) -> str:
    return name.translate(_FILLERS).lower()
