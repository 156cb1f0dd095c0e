"""Invented messages in the older wires' formats."""


def anpa(slug="BC-Ferry", note="Eds: With photos.", sent="03-04-30 0830"):
    return (
        f"\x16\x16\x01a0412\x1f-----\r\nr i\x13\x11 {slug[:24]}   03-04 0120\r\n\x02^{slug},120<\r\n"
        f"^Storms kill 12 as ferry resumes<\r\n^{note}<\r\n^By The Desk=\r\n"
        f"\t   ORVANE _ It sailed\r\non Monday.\r\n\t   Again.\r\n\t   \x03OP-WF-{sent}GMT<\r\n\x04"
    )


def iptc(
    number="orv062", slug="Port/ferry/", headline="US lifts trade embargo", lead="It sailed\r\non Monday."
):
    return (
        f"\x01{number} 4 i 120  orv 061\r\n\r\n{slug}\r\n\x02{headline} =\r\n\r\n"
        f"   {lead}\r\n\r\n   Again.\r\n"
        "# Notebook\r\nNot for publication\r\n\x03040830 GMT Mar 30\r\n\x7f\x04"
    )


def newsml1(status="Usable", revision=1, more=""):
    return f"""<NewsML><NewsItem><Identification><NewsIdentifier><ProviderId>orv.example</ProviderId>
      <DateId>20300304</DateId><NewsItemId>a1</NewsItemId><RevisionId>{revision}</RevisionId></NewsIdentifier>
      </Identification><NewsManagement><Status FormalName="{status}"/>{more}</NewsManagement>
      <NewsComponent><NewsLines><HeadLine>Ferry resumes</HeadLine></NewsLines>
      <NewsComponent><ContentItem><DataContent><p>It sailed.</p></DataContent></ContentItem></NewsComponent>
      <NewsComponent><Role FormalName="Caption"/><ContentItem><DataContent>A ferry</DataContent></ContentItem>
      </NewsComponent></NewsComponent></NewsItem></NewsML>"""


def cnml(status="Usable", revision=1, more=""):
    return f"""<CNML xmlns="http://www.cnml.org.cn/2005/CNMLSchema"><Envelop/><Items><Item><MetaInfo>
      <AdministrationMetaGroup><Id><PublicId>urn:CNML:orv.example:20300304:a1:{revision}</PublicId>
      <VersionId>{revision}</VersionId></Id><Status>{status}</Status>{more}</AdministrationMetaGroup>
      <DescriptionMetaGroup><Titles><HeadLine>Ferry resumes</HeadLine></Titles></DescriptionMetaGroup>
      </MetaInfo><Contents><ContentItem><DataContent><![CDATA[<p>It sailed.</p>]]></DataContent></ContentItem>
      </Contents></Item></Items></CNML>"""
