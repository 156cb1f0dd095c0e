"""Words that say nothing about a document's subject."""

_ENGLISH = """
a about above according across actually after again against ago ahead all almost along already also although
always am amid among an and another any anyone anything are aren around as at away back be became because
become becomes been before behind being below between beyond both but by came can cannot come comes coming
could couldn did didn do does doesn doing don done down due during each earlier either else enough even ever
every everyone everything far few for former from further get gets getting give given gives go goes going
gone got had hadn has hasn have haven having he her here hers herself him himself his how however if in
including instead into is isn it its itself just last later latest least less let like likely ll look looks
lot made make makes making many may me might more most much must my myself near nearly need needs neither
never new next no none nor not nothing now of off often on once one only onto or other others our ours out
over own per perhaps put quite rather re really recent recently same see seen set several shall she should
shouldn since so some someone something soon still such take taken takes taking than that the their theirs
them themselves then there these they thing things think this those though three through thus to today
together too took toward towards two under until up upon use used using ve very via want wants was wasn way
we well went were weren what when where whether which while who whom whose why will with within without
would wouldn yet you your yours s t
said say says saying told tell tells add added adds announced reported reporting report reports reportedly
mr mrs ms dr inc corp ltd co
monday tuesday wednesday thursday friday saturday sunday yesterday tomorrow tonight day days week weeks
month months year years time times first second third january february april june july august september
october november december jan feb aug sept oct nov dec
http https www com cn net org html htm href nbsp quot amp lt gt
"""

_CHINESE = """
的 了 在 是 和 与 及 或 也 都 就 而 但 又 还 被 把 将 对 为 以 于 从 向 由 让 给 等 这 那 其 之 所 我 你 他
她 它 们 吗 呢 吧 啊 着 过 得 地 有 不 没 很 更 最 再 已 并 却 则 个 些 该 此 每 各 说 称 到 要 会 能 可 来
去 上 下 中 一 年 月 日
我们 你们 他们 她们 它们 咱们 自己 大家 别人 有人 人们 这个 那个 这些 那些 这样 那样 这种 那种 这里 那里
这么 那么 这次 这是 这一 这项 这位 此次 本次 其中 其他 其它 其实 什么 怎么 怎样 如何 为什么 为何 哪些 哪里
多少 是否 一个 一些 一种 一样 一直 一定 一般 一起 一下 一点 一次 一名 一位 一家 一项 一条 一切 一边 两个
几个 每个 各种 各个 所有 任何 许多 很多 不少 有些 有的 有关 相关 部分 方面 情况 时候 因为 所以 因此 由于
但是 可是 不过 然而 虽然 尽管 如果 即使 只要 只有 只是 而且 并且 以及 或者 还是 还有 不仅 不但 而是 于是
然后 甚至 同时 另外 此外 对于 关于 根据 按照 通过 经过 为了 除了 随着 作为 成为 已经 曾经 正在 将要 仍然
依然 可以 可能 能够 应该 应当 必须 需要 不能 不会 不要 不是 就是 也是 都是 没有 非常 十分 比较 更加 特别
尤其 几乎 大约 左右 当然 也许 终于 真的 到底 如此 之后 之前 之间 之一 以后 以前 以来 以上 以下 后来 当时
现在 目前 如今 今天 昨天 明天 今日 昨日 近日 日前 当天 当日 最近 近期 此前 今年 去年 明年 上午 下午 中午
晚上 期间 进行 表示 认为 指出 强调 介绍 告诉 觉得 知道 看到 出来 起来 下来 开始 继续 进一步 分别 主要 来说
而言 对此 据悉 据了解 了解 透露 第一 第二 第三
记者 本报 本报讯 本报记者 报道 报导 消息 通讯员 实习生 编辑 责任编辑 责编 作者 来源 标题 原标题 正文 日期
内容 摘要 全文 点击 转载 一页 上一页 下一页 版权 综合
"""

# Credits, not subjects: they may tell sources apart, and must not name a story.
_AGENCIES = """
新华社 新华网 中新社 中新网 中国新闻网 人民网 人民日报 中央社 路透社 路透 法新社 美联社 共同社 塔斯社 韩联社
彭博社 合众社
reuters afp ap upi xinhua dpa bloomberg
"""

STOP_WORDS = frozenset((_ENGLISH + _CHINESE + _AGENCIES).split())
