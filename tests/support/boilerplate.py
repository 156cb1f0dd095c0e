"""Invented footers and headers."""

FOOTERS = {
    "zh": [
        "本文版权归云洲通讯社所有，未经书面授权不得转载。如需合作请联系客服邮箱。欢迎关注我们的官方公众号获取更多资讯。",
        "免责声明：以上内容仅代表撰稿人个人观点，与岚江日报立场无关。读者据此操作，风险自担。",
        "下载青屿晚报客户端，随时掌握身边大小事。爆料有奖，热线全天开通。扫描二维码即可订阅电子版。",
    ],
    "en": [
        "Copyright 2031 Northwire Syndicate. All rights reserved. This material may not be published, "
        "broadcast, rewritten or redistributed.",
        "Sign up for the Harbrook Courier newsletter to get our morning briefing. Unsubscribe at will.",
        "Enjoying the Tessel Gazette? Support local journalism by becoming a subscriber. Cancel anytime.",
    ],
}
HEADERS = {
    "zh": "云洲在线 首页 要闻 图库 专栏 论坛 登录 注册 手机版 设为主页",
    "en": "Northwire Online | Homepage | Sections | Podcasts | Crossword | Login | Register",
}
